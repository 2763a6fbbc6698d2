#include "enclave/crypto/signing_key.h"

#include <mbedtls/private/bignum.h>

#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

constexpr size_t kScalarBytes = 32;
constexpr size_t kSignatureBytes = 64;
constexpr size_t kPointBytes = 65;
constexpr psa_algorithm_t kEcdsa = PSA_ALG_ECDSA(PSA_ALG_SHA_256);

struct Number : mbedtls_mpi {
  explicit Number(ByteView big_endian) : mbedtls_mpi() {
    mbedtls_mpi_init(this);
    must_succeed(mbedtls_mpi_read_binary(this, unsigned_data(big_endian), big_endian.size()));
  }
  Number(const Number&) = delete;
  ~Number() { mbedtls_mpi_free(this); }
};

// False unless it is an uncompressed point on the curve. The library would tell other curves by their lengths.
MbedKey import_public_key(ByteView point) {
  const bool is_uncompressed = point.size() == kPointBytes && point[0] == 4;
  return {PSA_KEY_TYPE_ECC_PUBLIC_KEY(PSA_ECC_FAMILY_SECP_R1), kEcdsa, is_uncompressed ? point : ByteView()};
}

}  // namespace

SigningKey SigningKey::generate() {
  SigningKey key;
  while (!key.key_ || !*key.key_) key.key_ = std::make_shared<Native>(random_bytes(kScalarBytes));
  key.public_key_ = key.key_->public_key();
  return key;
}

// FIPS 186-5, A.2.1, as on OpenSSL. The reduction's time depends on the key, and only emulation derives one here.
SigningKey SigningKey::derive(ByteView secret, ByteView label) {
  const Number order_less_one(*from_hex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632550"));
  Number number(crypto::derive(secret, label, kScalarBytes + 16));
  Bytes scalar(kScalarBytes, '\0');
  must_succeed(mbedtls_mpi_mod_mpi(&number, &number, &order_less_one));
  must_succeed(mbedtls_mpi_add_int(&number, &number, 1));
  must_succeed(mbedtls_mpi_write_binary(&number, writable_data(scalar), scalar.size()));
  SigningKey key;
  key.key_ = std::make_shared<Native>(scalar);
  key.public_key_ = key.key_->public_key();
  return key;
}

Bytes SigningKey::sign(ByteView message) const {
  const Bytes digest = sha256(message);
  Bytes signature(kSignatureBytes, '\0');
  size_t signature_bytes = 0;
  const MbedLock lock;
  must_succeed(psa_sign_hash(key_->id(), kEcdsa, unsigned_data(digest), digest.size(), writable_data(signature),
                             signature.size(), &signature_bytes));
  return signature;
}

bool is_public_key(ByteView bytes) { return static_cast<bool>(import_public_key(bytes)); }

bool verify_signature(ByteView public_key, ByteView message, ByteView signature) {
  const MbedKey key = import_public_key(public_key);
  const Bytes digest = sha256(message);
  const MbedLock lock;
  return key && psa_verify_hash(key.id(), kEcdsa, unsigned_data(digest), digest.size(), unsigned_data(signature),
                                signature.size()) == PSA_SUCCESS;
}

}  // namespace tfaas::crypto
