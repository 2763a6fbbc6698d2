// TLS to the store, which hides its password. The records need none, as the enclave has encrypted them.
#pragma once

#include <memory>
#include <string>

#include "tfaas/host.pb.h"

struct redisContext;
struct ssl_ctx_st;
struct ssl_st;

namespace tfaas::host::redis {

class Tls {
 public:
  // Throws if a file cannot be used.
  explicit Tls(const proto::RedisTls& options);

  // Null if it fails. Otherwise the context owns the session, and accepts only a certificate for this host.
  ssl_st* begin(redisContext& context, const std::string& host) const;
  // Why that session has just failed, if TLS is the cause.
  static std::string failure_of(const ssl_st& session);

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  std::string name_;
};

}  // namespace tfaas::host::redis
