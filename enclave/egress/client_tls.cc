#include "enclave/egress/client_tls.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace tfaas {
namespace {

using crypto::must;

// Mozilla's list, from the locked toolchain. It is measured with the program, so the host cannot add to it.
constexpr unsigned char kRootsPem[] = {
#embed "cacert.pem"
};

}  // namespace

ClientTls::ClientTls() : context_(must(SSL_CTX_new(TLS_client_method()))) {
  const crypto::Owned<BIO, BIO_free> pem(must(BIO_new_mem_buf(kRootsPem, sizeof kRootsPem)));
  while (X509* root = PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr)) built_in_roots_.emplace_back(root);
  ERR_clear_error();
  must(!built_in_roots_.empty());

  SSL_CTX* context = context_.get();
  add_built_in_roots(SSL_CTX_get_cert_store(context));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  must(SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1);
  // No resumption, so that a server cannot link one function's connection to another's.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  constexpr std::string_view kProtocols = "\x08http/1.1";
  must(SSL_CTX_set_alpn_protos(context, unsigned_data(kProtocols), kProtocols.size()) == 0);
}

void ClientTls::add_built_in_roots(X509_STORE* store) const {
  for (const crypto::Certificate& root : built_in_roots_) must(X509_STORE_add_cert(store, root.get()) == 1);
}

RootStore ClientTls::roots_for(const proto::Manifest& manifest) const {
  if (manifest.ca_certs().empty()) return nullptr;
  RootStore store(must(X509_STORE_new()));
  add_built_in_roots(store.get());
  for (const std::string& pem : manifest.ca_certs()) {
    if (const crypto::Certificate root = crypto::from_pem(pem))
      crypto::attempt(X509_STORE_add_cert(store.get(), root.get()) == 1);
  }
  return store;
}

std::unique_ptr<Tls> ClientTls::connect(const Destination& destination, const RootStore& roots, Time now) const {
  auto tls = std::make_unique<Tls>(context_);
  SSL* ssl = tls->get();
  if (roots) must(SSL_set1_verify_cert_store(ssl, roots.get()) == 1);
  X509_VERIFY_PARAM* checks = SSL_get0_param(ssl);
  X509_VERIFY_PARAM_set_time(checks, to_unix_ms(now) / 1000);
  // A function may pin an intermediate or a server's own certificate.
  X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);

  const std::string host = destination.host_without_brackets();
  if (!destination.is_ip_address() || !crypto::attempt(X509_VERIFY_PARAM_set1_ip_asc(checks, host.c_str()) == 1)) {
    // The brackets stay, so that a malformed address is a name that no certificate has.
    must(X509_VERIFY_PARAM_set1_host(checks, destination.host.data(), destination.host.size()) == 1);
    crypto::attempt(SSL_set_tlsext_host_name(ssl, host.c_str()) == 1);
  }
  return tls;
}

}  // namespace tfaas
