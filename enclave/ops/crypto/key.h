#pragma once

#include <array>

#include "enclave/ops/crypto/support.h"

namespace tfaas::ops {

using Pkey = Owned<EVP_PKEY, EVP_PKEY_free>;
using PkeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using Number = Owned<BIGNUM, BN_clear_free>;

inline constexpr std::array kKeyTypes{"RSA", "RSA-PSS", "EC", "ED25519", "ED448", "X25519", "X448"};
inline constexpr std::array kCurves{"brainpoolP256r1", "brainpoolP384r1", "brainpoolP512r1", "prime256v1",
                                    "secp224r1",       "secp256k1",       "secp384r1",       "secp521r1"};
inline constexpr size_t kMaxRsaBits = 8192;

// A public key or a pair, of a type and size with which no operation takes long. It never changes.
class Key : public Resource {
 public:
  // Throws unless the key is one of those.
  Key(Pkey key, bool is_private);

  [[nodiscard]] EVP_PKEY* get() const { return key_.get(); }
  // Throws for a public key, as OpenSSL does not always check.
  [[nodiscard]] EVP_PKEY* get_private() const;
  [[nodiscard]] bool is_rsa() const;
  // `undefined` if the key has no such parameter.
  [[nodiscard]] Value text(const char* parameter) const;

 private:
  void check_rsa_sizes() const;
  void check_point() const;

  Pkey key_;
  bool is_private_;
};

PkeyContext context_for(EVP_PKEY* key);
// From big-endian bytes, no longer than the largest modulus.
Number number_in(const Arguments& arguments, int index);

}  // namespace tfaas::ops
