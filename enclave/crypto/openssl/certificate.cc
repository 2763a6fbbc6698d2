#include "enclave/crypto/openssl/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace tfaas::crypto {
namespace {

using Buffer = Owned<BIO, BIO_free>;

void add_extension(X509* certificate, X509* issuer, const char* name, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      must(X509V3_EXT_nconf(nullptr, &context, name, value.c_str())));
  must(X509_add_ext(certificate, extension.get(), -1) == 1);
}

}  // namespace

Certificate issue_certificate(const CertificateRequest& request, X509* issuer, const SigningKey& issuer_key) {
  const Certificate owned(must(X509_new()));
  X509* certificate = owned.get();
  if (issuer == nullptr) issuer = certificate;

  const Owned<BIGNUM, BN_free> serial(must(BN_new()));
  must(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1);
  must(BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)));
  must(X509_set_version(certificate, X509_VERSION_3) == 1);
  must(X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8,
                                  unsigned_data(request.common_name), -1, -1, 0) == 1);
  must(X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1);
  must(ASN1_TIME_set(X509_getm_notBefore(certificate), request.not_before_s));
  must(ASN1_TIME_set(X509_getm_notAfter(certificate), request.not_after_s));
  must(X509_set_pubkey(certificate, pkey_of(request.key)) == 1);

  add_extension(certificate, issuer, SN_subject_key_identifier, "hash");
  add_extension(certificate, issuer, SN_authority_key_identifier, "keyid:always");
  for (const auto& [nid, value] : request.extensions) add_extension(certificate, issuer, OBJ_nid2sn(nid), value);
  must(X509_sign(certificate, pkey_of(issuer_key), EVP_sha256()) > 0);
  // Only one that was parsed keeps its encoding. This one would be encoded again, twice, for each handshake.
  return Certificate(must(X509_dup(certificate)));
}

std::string to_pem(const Certificate& certificate) {
  const Buffer buffer(must(BIO_new(BIO_s_mem())));
  must(PEM_write_bio_X509(buffer.get(), certificate.get()) == 1);
  char* data = nullptr;
  const long length = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<size_t>(length)};
}

Certificate from_pem(std::string_view pem) {
  const Buffer buffer(must(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))));
  Certificate certificate(PEM_read_bio_X509(buffer.get(), nullptr, nullptr, nullptr));
  attempt(certificate != nullptr);
  return certificate;
}

}  // namespace tfaas::crypto
