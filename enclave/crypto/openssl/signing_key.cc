#include "enclave/crypto/signing_key.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>

#include "enclave/crypto/openssl/openssl.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

constexpr int kScalarBytes = 32;
constexpr size_t kSignatureBytes = 64;
constexpr size_t kPointBytes = 65;
constexpr size_t kMaxDerSignatureBytes = 72;

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Number = Owned<BIGNUM, BN_clear_free>;
using Digest = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;
using Signature = Owned<ECDSA_SIG, ECDSA_SIG_free>;

Number to_number(ByteView big_endian) {
  return Number(must(BN_bin2bn(unsigned_data(big_endian), static_cast<int>(big_endian.size()), nullptr)));
}

// Null unless the point is on the curve.
Key import_key(ByteView point, const BIGNUM* scalar) {
  const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(must(OSSL_PARAM_BLD_new()));
  must(OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0) == 1);
  must(OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size()) == 1);
  if (scalar != nullptr) must(OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_PRIV_KEY, scalar) == 1);
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(must(OSSL_PARAM_BLD_to_param(builder.get())));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(must(EVP_PKEY_CTX_new_from_name(nullptr, "EC", nullptr)));
  must(EVP_PKEY_fromdata_init(context.get()) == 1);
  EVP_PKEY* key = nullptr;
  attempt(EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, parameters.get()) == 1);
  return Key(key);
}

// OpenSSL takes other spellings of a point too, which would give one key several ids.
Key import_public_key(ByteView point) {
  const bool is_uncompressed = point.size() == kPointBytes && point[0] == POINT_CONVERSION_UNCOMPRESSED;
  return is_uncompressed ? import_key(point, nullptr) : nullptr;
}

}  // namespace

SigningKey SigningKey::generate() { return derive(random_bytes(kKeyBytes), "tfaas/1 random key"); }

// FIPS 186-5, A.2.1: 128 spare bits, reduced into [1, n - 1], leave no usable bias.
SigningKey SigningKey::derive(ByteView secret, ByteView label) {
  const Owned<EC_GROUP, EC_GROUP_free> curve(must(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1)));
  const Owned<BN_CTX, BN_CTX_free> scratch(must(BN_CTX_new()));
  const Number modulus(must(BN_dup(EC_GROUP_get0_order(curve.get()))));
  const Number scalar = to_number(crypto::derive(secret, label, kScalarBytes + 16));
  BN_set_flags(scalar.get(), BN_FLG_CONSTTIME);
  must(BN_sub_word(modulus.get(), 1) == 1 && BN_mod(scalar.get(), scalar.get(), modulus.get(), scratch.get()) == 1 &&
       BN_add_word(scalar.get(), 1) == 1);

  const Owned<EC_POINT, EC_POINT_free> point(must(EC_POINT_new(curve.get())));
  must(EC_POINT_mul(curve.get(), point.get(), scalar.get(), nullptr, nullptr, scratch.get()) == 1);
  SigningKey key;
  key.public_key_.resize(kPointBytes);
  must(EC_POINT_point2oct(curve.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, writable_data(key.public_key_),
                          kPointBytes, scratch.get()) == kPointBytes);
  key.key_ = std::make_shared<Native>(import_key(key.public_key_, scalar.get()));
  must(key.key_->get());
  return key;
}

Bytes SigningKey::sign(ByteView message) const {
  const Digest digest(must(EVP_MD_CTX_new()));
  Bytes der(kMaxDerSignatureBytes, '\0');
  size_t der_bytes = der.size();
  must(EVP_DigestSignInit(digest.get(), nullptr, EVP_sha256(), nullptr, key_->get()) == 1);
  must(EVP_DigestSign(digest.get(), writable_data(der), &der_bytes, unsigned_data(message), message.size()) == 1);

  const unsigned char* cursor = unsigned_data(der);
  const Signature pair(must(d2i_ECDSA_SIG(nullptr, &cursor, static_cast<long>(der_bytes))));
  Bytes signature(kSignatureBytes, '\0');
  BN_bn2binpad(ECDSA_SIG_get0_r(pair.get()), writable_data(signature), kScalarBytes);
  BN_bn2binpad(ECDSA_SIG_get0_s(pair.get()), writable_data(signature) + kScalarBytes, kScalarBytes);
  return signature;
}

Bytes ecdsa_to_der(ByteView signature) {
  const size_t half = signature.size() / 2;
  const Signature pair(must(ECDSA_SIG_new()));
  must(ECDSA_SIG_set0(pair.get(), to_number(signature.substr(0, half)).release(),
                      to_number(signature.substr(half)).release()) == 1);
  Bytes der(static_cast<size_t>(i2d_ECDSA_SIG(pair.get(), nullptr)), '\0');
  unsigned char* cursor = writable_data(der);
  i2d_ECDSA_SIG(pair.get(), &cursor);
  return der;
}

bool is_public_key(ByteView bytes) { return import_public_key(bytes) != nullptr; }

bool verify_signature(ByteView public_key, ByteView message, ByteView signature) {
  const Key key = import_public_key(public_key);
  if (!key || signature.size() != kSignatureBytes) return false;
  const Bytes der = ecdsa_to_der(signature);
  const Digest digest(must(EVP_MD_CTX_new()));
  must(EVP_DigestVerifyInit(digest.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1);
  return attempt(
      EVP_DigestVerify(digest.get(), unsigned_data(der), der.size(), unsigned_data(message), message.size()) == 1);
}

}  // namespace tfaas::crypto
