// TLS to the store, which hides its password. The records need none, as the enclave has encrypted them.
//
// tls/main.cc is a library of its own, so that a host loads OpenSSL only for a rediss:// store.
#pragma once

#include <memory>
#include <string>

struct redisContext;
struct ssl_st;

namespace tfaas::host::redis {

class Tls {
 public:
  // As in RedisTls.
  struct Options {
    std::string ca_file;
    std::string cert_file;
    std::string key_file;
    std::string name;
  };

  // Throws if a file cannot be used.
  static std::unique_ptr<Tls> load(const Options& options);
  virtual ~Tls() = default;

  // The context owns the session, and accepts only a certificate for this host. Throws the reason for a failure.
  virtual ssl_st* begin(redisContext& context, const std::string& host) const = 0;
  // Why that session has just failed, if TLS is the cause.
  [[nodiscard]] virtual std::string failure_of(const ssl_st& session) const = 0;
};

// The library's one export.
extern "C" [[gnu::visibility("default")]] Tls* tfaas_make_redis_tls(const Tls::Options& options);

}  // namespace tfaas::host::redis
