// What the lean enclave's users of Mbed TLS share.
#pragma once

#include <psa/crypto.h>

#include <source_location>

#include "enclave/base/bytes.h"
#include "enclave/crypto/signing_key.h"

namespace tfaas::crypto {

// The library is built without threads, so its keys and its generator are for one at a time. Hold this around any call
// but a hash's, and never for long: the enclave's TLS waits for it. It may nest.
class MbedLock {
 public:
  MbedLock();
  MbedLock(const MbedLock&) = delete;
  MbedLock& operator=(const MbedLock&) = delete;
  ~MbedLock();
};

// For calls that no input can make fail. If one does, nothing after it can be trusted.
void must_succeed(int status, std::source_location where = std::source_location::current());

// A key in the library's store, for any use of one algorithm.
class MbedKey {
 public:
  // False if `bytes` are no such key.
  MbedKey(psa_key_type_t type, psa_algorithm_t algorithm, ByteView bytes);
  MbedKey(const MbedKey&) = delete;
  MbedKey& operator=(const MbedKey&) = delete;
  ~MbedKey();

  explicit operator bool() const { return id_ != PSA_KEY_ID_NULL; }
  [[nodiscard]] psa_key_id_t id() const { return id_; }
  [[nodiscard]] Bytes public_key() const;

 private:
  psa_key_id_t id_ = PSA_KEY_ID_NULL;
};

inline constexpr psa_key_type_t kP256Pair = PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1);

struct SigningKey::Native : MbedKey {
  explicit Native(ByteView scalar) : MbedKey(kP256Pair, PSA_ALG_ECDSA(PSA_ALG_SHA_256), scalar) {}
};

// HKDF's second half.
Bytes hkdf_expand(ByteView key, ByteView info, size_t size_bytes);

}  // namespace tfaas::crypto
