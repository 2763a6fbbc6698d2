#include "enclave/dcap/chains.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <climits>

#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {
namespace {

using crypto::must;
using crypto::Owned;

void free_list(STACK_OF(X509) * list) { sk_X509_free(list); }
using CertificateList = Owned<STACK_OF(X509), free_list>;

std::vector<Bytes> pem_certificates(ByteView pem) {
  std::vector<Bytes> blocks;
  if (pem.empty() || pem.size() > INT_MAX) return blocks;
  const Owned<BIO, BIO_free> input(must(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))));
  char* label = nullptr;
  char* headers = nullptr;
  unsigned char* der = nullptr;
  long der_bytes = 0;
  while (PEM_read_bio(input.get(), &label, &headers, &der, &der_bytes) == 1) {
    if (ByteView(label) == PEM_STRING_X509) blocks.emplace_back(reinterpret_cast<char*>(der), der_bytes);
    OPENSSL_free(label);
    OPENSSL_free(headers);
    OPENSSL_free(der);
  }
  return blocks;
}

bool has_p256_key(const X509* certificate) {
  X509_ALGOR* algorithm = nullptr;
  must(X509_PUBKEY_get0_param(nullptr, nullptr, nullptr, &algorithm, X509_get_X509_PUBKEY(certificate)) == 1);
  const ASN1_TYPE* curve = algorithm->parameter;
  return OBJ_obj2nid(algorithm->algorithm) == NID_X9_62_id_ecPublicKey && curve != nullptr &&
         curve->type == V_ASN1_OBJECT && OBJ_obj2nid(curve->value.object) == NID_X9_62_prime256v1;
}

Result<Certificate> parse_certificate(const std::string& item, const Bytes& der) {
  const unsigned char* end = unsigned_data(der);
  crypto::Certificate x509(d2i_X509(nullptr, &end, static_cast<long>(der.size())));
  if (!x509 || end != unsigned_data(der) + der.size()) return malformed(item);
  const std::optional<int64_t> from_s = parse_time(X509_get0_notBefore(x509.get()));
  const std::optional<int64_t> until_s = parse_time(X509_get0_notAfter(x509.get()));
  if (!from_s || !until_s || X509_get_version(x509.get()) != X509_VERSION_3 || !has_p256_key(x509.get()) ||
      X509_get_signature_nid(x509.get()) != NID_ecdsa_with_SHA256 ||
      (X509_get_extension_flags(x509.get()) & EXFLAG_INVALID) != 0) {
    return malformed(item);
  }
  Bytes public_key(bytes_of(X509_get0_pubkey_bitstr(x509.get())));
  return Certificate{{item, *from_s, *until_s}, std::move(x509), der, std::move(public_key)};
}

bool is_ca(const Certificate& certificate) {
  return (X509_get_extension_flags(certificate.x509.get()) & EXFLAG_CA) != 0;
}

// OpenSSL allows every use to a certificate that names none.
bool may_use(const Certificate& certificate, uint32_t usage) {
  X509* x509 = certificate.x509.get();
  return (X509_get_extension_flags(x509) & EXFLAG_KUSAGE) != 0 && (X509_get_key_usage(x509) & usage) != 0;
}

bool has_critical(const X509_EXTENSIONS* extensions, std::initializer_list<int> known = {}) {
  for (int i = 0; i < X509v3_get_ext_count(extensions); ++i) {
    X509_EXTENSION* extension = X509v3_get_ext(extensions, i);
    const int nid = OBJ_obj2nid(X509_EXTENSION_get_object(extension));
    if (X509_EXTENSION_get_critical(extension) == 1 && std::ranges::find(known, nid) == known.end()) return true;
  }
  return false;
}

Failure unknown_extension(const Period& holder) { return flaw(holder.item + " has an unknown critical extension"); }

Failure not_signed_by(const Period& holder, const Certificate& issuer) {
  return flaw(holder.item + " is not signed by " + issuer.item);
}

Result<> verify_path(std::span<const Certificate> chain) {
  const CertificateList trusted(must(sk_X509_new_null()));
  const CertificateList between(must(sk_X509_new_null()));
  must(sk_X509_push(trusted.get(), chain.back().x509.get()) > 0);
  for (size_t i = 1; i + 1 < chain.size(); ++i) must(sk_X509_push(between.get(), chain[i].x509.get()) > 0);
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> context(must(X509_STORE_CTX_new()));
  must(X509_STORE_CTX_init(context.get(), nullptr, chain.front().x509.get(), between.get()) == 1);
  X509_STORE_CTX_set0_trusted_stack(context.get(), trusted.get());
  X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_NO_CHECK_TIME);

  // A shorter path would leave out the authority whose CRL is consulted.
  if (X509_verify_cert(context.get()) == 1 &&
      std::cmp_equal(sk_X509_num(X509_STORE_CTX_get0_chain(context.get())), chain.size())) {
    return Ok{};
  }
  const int error = X509_STORE_CTX_get_error(context.get());
  const size_t depth = error == X509_V_OK ? 0 : X509_STORE_CTX_get_error_depth(context.get());
  if (error == X509_V_ERR_PATH_LENGTH_EXCEEDED) return flaw(chain[depth].item + " may have no authority below it");
  const size_t blamed = std::min(depth, chain.size() - 2);
  return not_signed_by(chain[blamed], chain[blamed + 1]);
}

}  // namespace

Result<std::vector<Certificate>> parse_chain(const std::string& name, ByteView pem,
                                             std::initializer_list<std::string> items) {
  const std::vector<Bytes> blocks = pem_certificates(pem);
  if (blocks.size() != items.size()) {
    return flaw(name + " has length " + std::to_string(blocks.size()) + ", not " + std::to_string(items.size()));
  }
  std::vector<Certificate> chain;
  for (const std::string& item : items) {
    Result<Certificate> certificate = parse_certificate(item, blocks[chain.size()]);
    if (!certificate) return certificate.failure();
    chain.push_back(std::move(*certificate));
  }
  return chain;
}

Result<> verify_chain(std::span<const Certificate> chain) {
  for (const Certificate& certificate : chain) {
    if (has_critical(X509_get0_extensions(certificate.x509.get()), {NID_basic_constraints, NID_key_usage})) {
      return unknown_extension(certificate);
    }
  }
  for (const Certificate& issuer : chain.subspan(1)) {
    if (!is_ca(issuer)) return flaw(issuer.item + " is not a certificate authority");
    if (!may_use(issuer, KU_KEY_CERT_SIGN)) return flaw(issuer.item + " may not sign certificates");
  }
  for (size_t i = 0; i + 1 < chain.size(); ++i) {
    if (X509_subject_name_cmp(chain[i].x509.get(), chain[i + 1].x509.get()) == 0) {
      return flaw(chain[i].item + " is its own issuer");
    }
  }
  return verify_path(chain);
}

Result<> check_signs_data(const Certificate& certificate) {
  if (!is_ca(certificate) && may_use(certificate, KU_DIGITAL_SIGNATURE)) return Ok{};
  return flaw(certificate.item + " may not sign data");
}

Result<Crl> verify_crl(const std::string& item, ByteView der, const Certificate& issuer) {
  const unsigned char* end = unsigned_data(der);
  Owned<X509_CRL, X509_CRL_free> x509(d2i_X509_CRL(nullptr, &end, static_cast<long>(der.size())));
  if (!x509 || end != unsigned_data(der) + der.size()) return malformed(item);
  const std::optional<int64_t> from_s = parse_time(X509_CRL_get0_lastUpdate(x509.get()));
  const std::optional<int64_t> until_s = parse_time(X509_CRL_get0_nextUpdate(x509.get()));
  if (!from_s || !until_s || X509_CRL_get_signature_nid(x509.get()) != NID_ecdsa_with_SHA256) return malformed(item);
  Crl crl{{item, *from_s, *until_s}, std::move(x509)};

  if (!may_use(issuer, KU_CRL_SIGN)) return flaw(issuer.item + " may not sign CRLs");
  EVP_PKEY* key = X509_get0_pubkey(issuer.x509.get());
  if (X509_NAME_cmp(X509_CRL_get_issuer(crl.x509.get()), X509_get_subject_name(issuer.x509.get())) != 0 ||
      key == nullptr || X509_CRL_verify(crl.x509.get(), key) != 1) {
    return not_signed_by(crl, issuer);
  }
  // A critical extension would mark a partial list, or entries of another issuer's.
  if (has_critical(X509_CRL_get0_extensions(crl.x509.get()))) return unknown_extension(crl);
  const STACK_OF(X509_REVOKED)* entries = X509_CRL_get_REVOKED(crl.x509.get());
  for (int i = 0; i < sk_X509_REVOKED_num(entries); ++i) {
    if (has_critical(X509_REVOKED_get0_extensions(sk_X509_REVOKED_value(entries, i)))) return unknown_extension(crl);
  }
  return crl;
}

Result<> check_not_revoked(const Certificate& certificate, const Crl& crl) {
  if (X509_CRL_get0_by_serial(crl.x509.get(), nullptr, X509_get0_serialNumber(certificate.x509.get())) == 0) {
    return Ok{};
  }
  return flaw(certificate.item + " is revoked");
}

bool is_same_authority(const Certificate& a, const Certificate& b) {
  return X509_subject_name_cmp(a.x509.get(), b.x509.get()) == 0 && a.public_key == b.public_key;
}

ByteView common_name_of(const Certificate& certificate) {
  const X509_NAME* name = X509_get_subject_name(certificate.x509.get());
  const int index = X509_NAME_get_index_by_NID(name, NID_commonName, -1);
  return index < 0 ? "" : bytes_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index)));
}

ByteView bytes_of(const ASN1_STRING* string) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
          static_cast<size_t>(ASN1_STRING_length(string))};
}

}  // namespace tfaas::dcap
