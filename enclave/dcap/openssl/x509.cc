// Each of these clears the errors that bad input leaves in this thread's queue.
#include "enclave/dcap/x509.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <climits>

#include "enclave/base/calendar.h"
#include "enclave/crypto/openssl/certificate.h"

namespace tfaas::dcap {
namespace {

using crypto::attempt;
using crypto::must;

void free_list(STACK_OF(X509) * list) { sk_X509_free(list); }
using CertificateList = Owned<STACK_OF(X509), free_list>;

Bytes bytes_of(const ASN1_STRING* string) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
          static_cast<size_t>(ASN1_STRING_length(string))};
}

Bytes der_of(const X509_NAME* name) {
  const unsigned char* start = nullptr;
  size_t size_bytes = 0;
  must(X509_NAME_get0_der(name, &start, &size_bytes) == 1);
  return {reinterpret_cast<const char*>(start), size_bytes};
}

// Null unless it is all of `bytes`.
template <typename T>
T* decode_whole(ByteView bytes, T* (*decode)(T**, const unsigned char**, long)) {
  const std::optional<der::Value> value = der::read(bytes);
  if (!value || value->whole.size() != bytes.size()) return nullptr;
  const unsigned char* start = unsigned_data(bytes);
  T* decoded = decode(nullptr, &start, static_cast<long>(bytes.size()));
  ERR_clear_error();
  return decoded;
}

std::optional<int64_t> seconds_of(const ASN1_TIME* time) {
  std::tm parts{};
  // OpenSSL takes null for the present.
  if (!attempt(time != nullptr && ASN1_TIME_to_tm(time, &parts) == 1)) return std::nullopt;
  return unix_s_of(1900 + parts.tm_year, 1 + parts.tm_mon, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

bool has_p256_key(const X509* certificate) {
  X509_ALGOR* algorithm = nullptr;
  must(X509_PUBKEY_get0_param(nullptr, nullptr, nullptr, &algorithm, X509_get_X509_PUBKEY(certificate)) == 1);
  const ASN1_TYPE* curve = algorithm->parameter;
  return OBJ_obj2nid(algorithm->algorithm) == NID_X9_62_id_ecPublicKey && curve != nullptr &&
         curve->type == V_ASN1_OBJECT && OBJ_obj2nid(curve->value.object) == NID_X9_62_prime256v1;
}

bool has_critical(const X509_EXTENSIONS* extensions, std::initializer_list<int> known = {}) {
  for (int i = 0; i < X509v3_get_ext_count(extensions); ++i) {
    X509_EXTENSION* extension = X509v3_get_ext(extensions, i);
    const int nid = OBJ_obj2nid(X509_EXTENSION_get_object(extension));
    if (X509_EXTENSION_get_critical(extension) == 1 && std::ranges::find(known, nid) == known.end()) return true;
  }
  return false;
}

Bytes common_name_in(const X509_NAME* name) {
  const int index = X509_NAME_get_index_by_NID(name, NID_commonName, -1);
  return index < 0 ? "" : bytes_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index)));
}

Bytes sgx_extension_of(const X509* certificate) {
  const Owned<ASN1_OBJECT, ASN1_OBJECT_free> oid(must(OBJ_txt2obj(kSgxOid, 1)));
  const int index = X509_get_ext_by_OBJ(certificate, oid.get(), -1);
  return index < 0 ? "" : bytes_of(X509_EXTENSION_get_data(X509_get_ext(certificate, index)));
}

}  // namespace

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
  ERR_clear_error();
  return blocks;
}

std::optional<Certificate> parse_certificate(ByteView bytes) {
  const crypto::Certificate owned(decode_whole(bytes, d2i_X509));
  X509* x509 = owned.get();
  if (x509 == nullptr) return std::nullopt;
  const std::optional<int64_t> from_s = seconds_of(X509_get0_notBefore(x509));
  const std::optional<int64_t> until_s = seconds_of(X509_get0_notAfter(x509));
  const uint32_t flags = X509_get_extension_flags(x509);
  ERR_clear_error();
  if (!from_s || !until_s || X509_get_version(x509) != X509_VERSION_3 || !has_p256_key(x509) ||
      X509_get_signature_nid(x509) != NID_ecdsa_with_SHA256 || (flags & EXFLAG_INVALID) != 0) {
    return std::nullopt;
  }
  // OpenSSL allows every use to a certificate that names none.
  const uint32_t usage = (flags & EXFLAG_KUSAGE) != 0 ? X509_get_key_usage(x509) : 0;
  Certificate certificate{{"", *from_s, *until_s}, Bytes(bytes)};
  certificate.serial = bytes_of(X509_get0_serialNumber(x509));
  certificate.subject = der_of(X509_get_subject_name(x509));
  certificate.common_name = common_name_in(X509_get_subject_name(x509));
  certificate.public_key = bytes_of(X509_get0_pubkey_bitstr(x509));
  certificate.sgx_extension = sgx_extension_of(x509);
  certificate.is_ca = (flags & EXFLAG_CA) != 0;
  certificate.may_sign_data = (usage & KU_DIGITAL_SIGNATURE) != 0;
  certificate.may_sign_certificates = (usage & KU_KEY_CERT_SIGN) != 0;
  certificate.may_sign_crls = (usage & KU_CRL_SIGN) != 0;
  certificate.has_critical_extension = has_critical(X509_get0_extensions(x509), {NID_basic_constraints, NID_key_usage});
  return certificate;
}

std::optional<Crl> parse_crl(ByteView bytes) {
  const Owned<X509_CRL, X509_CRL_free> x509(decode_whole(bytes, d2i_X509_CRL));
  if (!x509) return std::nullopt;
  const std::optional<int64_t> from_s = seconds_of(X509_CRL_get0_lastUpdate(x509.get()));
  const std::optional<int64_t> until_s = seconds_of(X509_CRL_get0_nextUpdate(x509.get()));
  if (!from_s || !until_s || X509_CRL_get_signature_nid(x509.get()) != NID_ecdsa_with_SHA256) return std::nullopt;
  Crl crl{{"", *from_s, *until_s}, der_of(X509_CRL_get_issuer(x509.get()))};
  crl.has_critical_extension = has_critical(X509_CRL_get0_extensions(x509.get()));
  const STACK_OF(X509_REVOKED)* entries = X509_CRL_get_REVOKED(x509.get());
  for (int i = 0; i < sk_X509_REVOKED_num(entries); ++i) {
    const X509_REVOKED* entry = sk_X509_REVOKED_value(entries, i);
    crl.serials.push_back(bytes_of(X509_REVOKED_get0_serialNumber(entry)));
    if (has_critical(X509_REVOKED_get0_extensions(entry))) crl.has_critical_extension = true;
  }
  return crl;
}

std::optional<PathFlaw> find_path_flaw(std::span<const Certificate> chain) {
  std::vector<crypto::Certificate> parsed;
  for (const Certificate& certificate : chain) parsed.emplace_back(must(decode_whole(certificate.der, d2i_X509)));
  const CertificateList trusted(must(sk_X509_new_null()));
  const CertificateList between(must(sk_X509_new_null()));
  must(sk_X509_push(trusted.get(), parsed.back().get()) > 0);
  for (size_t i = 1; i + 1 < chain.size(); ++i) must(sk_X509_push(between.get(), parsed[i].get()) > 0);
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> context(must(X509_STORE_CTX_new()));
  must(X509_STORE_CTX_init(context.get(), nullptr, parsed.front().get(), between.get()) == 1);
  X509_STORE_CTX_set0_trusted_stack(context.get(), trusted.get());
  X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_NO_CHECK_TIME);

  if (attempt(X509_verify_cert(context.get()) == 1) &&
      std::cmp_equal(sk_X509_num(X509_STORE_CTX_get0_chain(context.get())), chain.size())) {
    return std::nullopt;
  }
  const int error = X509_STORE_CTX_get_error(context.get());
  const size_t depth = error == X509_V_OK ? 0 : X509_STORE_CTX_get_error_depth(context.get());
  return PathFlaw{depth, error == X509_V_ERR_PATH_LENGTH_EXCEEDED};
}

}  // namespace tfaas::dcap
