#pragma once

#include <openssl/x509.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "enclave/crypto/openssl.h"
#include "enclave/crypto/signing_key.h"

namespace tfaas::crypto {

// 9999-12-31T23:59:59Z, which RFC 5280 reserves for "does not expire".
inline constexpr int64_t kNeverExpiresS = 253'402'300'799;

using Certificate = Owned<X509, X509_free>;

struct CertificateRequest {
  std::string common_name;
  const SigningKey& key;
  int64_t not_before_s;
  int64_t not_after_s = kNeverExpiresS;
  // By NID, in the syntax of OpenSSL's x509v3_config. Never put unchecked text there.
  std::vector<std::pair<int, std::string>> extensions;
  // Those that OpenSSL does not know: a dotted OID, and DER.
  std::vector<std::pair<std::string, Bytes>> encoded_extensions;
};

// Self-signed if `issuer` is null.
Certificate issue_certificate(const CertificateRequest& request, X509* issuer, const SigningKey& issuer_key);

// `encode` is one of OpenSSL's i2d functions.
template <auto encode, typename T>
Bytes der_of(const T* object) {
  const int size_bytes = encode(object, nullptr);
  must(size_bytes > 0);
  Bytes der(size_bytes, '\0');
  unsigned char* cursor = writable_data(der);
  encode(object, &cursor);
  return der;
}

std::string to_pem(const Certificate& certificate);
// Null if it is no certificate.
Certificate from_pem(std::string_view pem);

}  // namespace tfaas::crypto
