#include "enclave/domains/domain_keys.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>

namespace tfaas {
namespace {

using crypto::must;

template <typename T>
Bytes to_der(const T* object, int (*encode)(const T*, unsigned char**)) {
  Bytes der(static_cast<size_t>(std::max(encode(object, nullptr), 0)), '\0');
  unsigned char* end = writable_data(der);
  must(!der.empty() && encode(object, &end) > 0);
  return der;
}

// Null if it does not parse.
template <typename T>
T* from_der(ByteView der, T* (*decode)(T**, const unsigned char**, long)) {
  const unsigned char* start = unsigned_data(der);
  T* object = decode(nullptr, &start, static_cast<long>(der.size()));
  ERR_clear_error();
  return object;
}

PrivateKey key_from_der(ByteView der) { return PrivateKey(from_der(der, d2i_AutoPrivateKey)); }

std::string certificate_request(const std::string& hostname, const PrivateKey& key) {
  const crypto::Owned<X509_REQ, X509_REQ_free> request(must(X509_REQ_new()));
  must(X509_REQ_set_pubkey(request.get(), key.get()) == 1);
  // RFC 5280, 4.2.1.6: without a subject, the alternative name is critical.
  const bool has_subject = hostname.size() <= ub_common_name;
  must(!has_subject || X509_NAME_add_entry_by_NID(X509_REQ_get_subject_name(request.get()), NID_commonName,
                                                  MBSTRING_UTF8, unsigned_data(hostname), -1, -1, 0) == 1);
  const std::string name = (has_subject ? "DNS:" : "critical,DNS:") + hostname;
  const crypto::Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      must(X509V3_EXT_nconf_nid(nullptr, nullptr, NID_subject_alt_name, name.c_str())));
  STACK_OF(X509_EXTENSION)* extensions = nullptr;
  must(X509v3_add_ext(&extensions, extension.get(), -1));
  must(X509_REQ_add_extensions(request.get(), extensions) == 1);
  sk_X509_EXTENSION_pop_free(extensions, X509_EXTENSION_free);
  must(X509_REQ_sign(request.get(), key.get(), EVP_sha256()) > 0);

  const crypto::Owned<BIO, BIO_free> buffer(must(BIO_new(BIO_s_mem())));
  must(PEM_write_bio_X509_REQ(buffer.get(), request.get()) == 1);
  char* data = nullptr;
  const long length = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<size_t>(length)};
}

Result<PrivateKey> held_key_for(const std::vector<crypto::Certificate>& chain, const proto::DomainKeys& keys) {
  for (const ByteView der : {keys.made_key(), keys.served_key()}) {
    PrivateKey key = key_from_der(der);
    if (std::ranges::any_of(chain, [&](const auto& certificate) { return is_for_key(certificate, key); })) return key;
  }
  return bad_input(
      "The certificate is not for a key that the enclave has for this name. Give its key too, or get a certificate "
      "for the request that `tfaas domain add` prints without --cert.");
}

Result<> install(const proto::AddDomain& request, proto::DomainKeys& keys, Time now) {
  auto chain = read_chain(request.chain());
  if (!chain) return chain.failure();
  auto key = request.has_private_key() ? read_private_key(request.private_key()) : held_key_for(*chain, keys);
  if (!key) return key.failure();
  const Credentials credentials{std::move(*key), std::move(*chain)};
  if (auto fit = credentials.check(request.hostname(), now); !fit) return fit;
  keys.set_served_key(to_der(credentials.key.get(), i2d_PrivateKey));
  keys.clear_chain();
  for (const crypto::Certificate& certificate : credentials.chain) keys.add_chain(to_der(certificate.get(), i2d_X509));
  return Ok{};
}

}  // namespace

Result<proto::Domain> apply_request(const proto::AddDomain& request, proto::DomainKeys& keys, Time now) {
  proto::Domain domain;
  domain.set_hostname(request.hostname());
  domain.set_function_name(request.function_name());
  if (request.has_chain()) {
    if (auto installed = install(request, keys, now); !installed) return installed.failure();
  } else if (request.has_private_key()) {
    return bad_input("A key comes with its certificate. Give both, or neither to have the enclave make a key.");
  } else {
    if (keys.made_key().empty())
      keys.set_made_key(to_der(crypto::pkey_of(crypto::SigningKey::generate()), i2d_PrivateKey));
    domain.set_certificate_request(certificate_request(request.hostname(), key_from_der(keys.made_key())));
  }
  if (const std::optional<Credentials> served = credentials_of(keys)) {
    domain.set_expires_at_s(served->expires_at_s());
    domain.set_is_key_imported(!is_for_key(served->chain.front(), key_from_der(keys.made_key())));
  }
  return domain;
}

std::optional<Credentials> credentials_of(const proto::DomainKeys& keys) {
  Credentials credentials{key_from_der(keys.served_key())};
  for (const Bytes& der : keys.chain()) {
    if (!credentials.chain.emplace_back(from_der(der, d2i_X509))) return std::nullopt;
  }
  return credentials.key && !credentials.chain.empty() ? std::optional(std::move(credentials)) : std::nullopt;
}

}  // namespace tfaas
