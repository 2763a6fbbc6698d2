// Certificates and CRLs of one shape: P-256, SHA-256, and a common name alone. Both engines write the same ones for an
// emulated quote, and the lean one shows its callers one that none of them relies on.
#pragma once

#include <string>

#include "enclave/crypto/der.h"
#include "enclave/crypto/signing_key.h"

namespace tfaas::crypto {

struct Party {
  std::string common_name;
  SigningKey key;
};

// `oid` is dotted, and `value` is DER.
Bytes write_extension(std::string_view oid, ByteView value, bool is_critical);

// It never expires. `extensions` are joined.
Bytes write_certificate(const Party& subject, const Party& issuer, int64_t not_before_s, ByteView extensions = {});
// `revoked` may be null.
Bytes write_crl(const Party& issuer, int64_t issued_s, int64_t expires_s, const Party* revoked);
std::string certificate_to_pem(ByteView certificate);

// For any certificate or CRL that is signed with ECDSA and SHA-256.
bool is_signed_by(ByteView document, ByteView public_key);

}  // namespace tfaas::crypto
