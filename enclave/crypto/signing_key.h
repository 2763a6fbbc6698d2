// ECDSA on P-256 with SHA-256. Public keys are uncompressed points, and signatures are r then s.
#pragma once

#include <openssl/evp.h>

#include "enclave/base/bytes.h"
#include "enclave/crypto/openssl.h"

namespace tfaas::crypto {

class SigningKey {
 public:
  static SigningKey generate();
  // The same key for the same secret and label.
  static SigningKey derive(ByteView secret, ByteView label);

  [[nodiscard]] Bytes sign(ByteView message) const;
  [[nodiscard]] const Bytes& public_key() const { return public_key_; }
  [[nodiscard]] EVP_PKEY* get() const { return key_.get(); }

 private:
  Owned<EVP_PKEY, EVP_PKEY_free> key_;
  Bytes public_key_;
};

// From r then s, on any curve, to the form that OpenSSL verifies.
Bytes ecdsa_to_der(ByteView signature);
bool is_public_key(ByteView bytes);
// Takes any bytes for all three.
bool verify_signature(ByteView public_key, ByteView message, ByteView signature);

}  // namespace tfaas::crypto
