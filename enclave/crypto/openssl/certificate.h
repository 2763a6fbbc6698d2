#pragma once

#include <openssl/x509.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "enclave/crypto/der.h"
#include "enclave/crypto/openssl/openssl.h"
#include "enclave/crypto/signing_key.h"

namespace tfaas::crypto {

using Certificate = Owned<X509, X509_free>;

struct CertificateRequest {
  std::string common_name;
  const SigningKey& key;
  int64_t not_before_s;
  int64_t not_after_s = kNeverExpiresS;
  // By NID, in the syntax of OpenSSL's x509v3_config. Never put unchecked text there.
  std::vector<std::pair<int, std::string>> extensions;
};

// Self-signed if `issuer` is null.
Certificate issue_certificate(const CertificateRequest& request, X509* issuer, const SigningKey& issuer_key);

std::string to_pem(const Certificate& certificate);
// Null if it is no certificate.
Certificate from_pem(std::string_view pem);

}  // namespace tfaas::crypto
