#include <hiredis.h>
#include <hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <filesystem>
#include <stdexcept>

#include "host/redis/tls.h"

namespace tfaas::host::redis {
namespace {

// The OpenSSL that ships knows no path of its own.
std::string system_roots() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::filesystem::exists(path)) return path;
  }
  throw std::runtime_error("this machine has no root certificates. Name the store's, with ?ca=FILE in its URL.");
}

void check_file(int status, const std::string& path, const std::string& contents) {
  ERR_clear_error();
  if (status != 1) throw std::runtime_error("cannot read " + contents + " from " + path + ". Check the store's URL.");
}

class OpenSslTls : public Tls {
 public:
  explicit OpenSslTls(const Options& options);

  SSL* begin(redisContext& context, const std::string& host) const override;
  [[nodiscard]] std::string failure_of(const SSL& session) const override;

 private:
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{nullptr, SSL_CTX_free};
  std::string name_;
};

OpenSslTls::OpenSslTls(const Options& options) : name_(options.name) {
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  context_.reset(SSL_CTX_new(TLS_client_method()));
  SSL_CTX* context = context_.get();
  if (context == nullptr) throw std::runtime_error("cannot set up TLS.");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  // Otherwise OpenSSL would ask the terminal for an encrypted key's passphrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  const std::string roots = options.ca_file.empty() ? system_roots() : options.ca_file;
  check_file(SSL_CTX_load_verify_file(context, roots.c_str()), roots, "PEM certificates");
  if (options.cert_file.empty()) return;
  check_file(SSL_CTX_use_certificate_chain_file(context, options.cert_file.c_str()), options.cert_file,
             "a PEM certificate");
  check_file(SSL_CTX_use_PrivateKey_file(context, options.key_file.c_str(), SSL_FILETYPE_PEM), options.key_file,
             "that certificate's unencrypted PEM key");
}

// hiredis's own TLS contexts check no name.
SSL* OpenSslTls::begin(redisContext& context, const std::string& host) const {
  std::unique_ptr<SSL, decltype(&SSL_free)> session(SSL_new(context_.get()), SSL_free);
  if (!session) throw std::runtime_error("the host is out of memory");
  const char* name = (name_.empty() ? host : name_).c_str();
  const bool is_named = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), name) == 1 ||
                        (SSL_set1_host(session.get(), name) == 1 && SSL_set_tlsext_host_name(session.get(), name) == 1);
  if (is_named && redisInitiateSSL(&context, session.get()) == REDIS_OK) return session.release();
  // A quick server has answered within that call.
  const std::string reason = failure_of(*session);
  throw std::runtime_error(reason.empty() ? "the connection broke" : reason);
}

std::string OpenSslTls::failure_of(const SSL& session) const {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  if (const long status = SSL_get_verify_result(&session); status != X509_V_OK) {
    return std::string("its certificate is not accepted (") + X509_verify_cert_error_string(status) + ")";
  }
  return reason == nullptr ? "" : std::string("TLS failed (") + reason + ")";
}

}  // namespace

Tls* tfaas_make_redis_tls(const Tls::Options& options) { return new OpenSslTls(options); }

}  // namespace tfaas::host::redis
