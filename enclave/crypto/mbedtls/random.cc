#include <algorithm>

#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/crypto/seeded_random.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {

struct SeededRandom::Native {
  Bytes key;
  Native* outer;
  uint64_t block_count = 0;
};

namespace {

constinit thread_local SeededRandom::Native* seeded = nullptr;

Bytes draw_from_seed(size_t count) {
  constexpr size_t kBlockBytes = 4096;
  Bytes bytes;
  while (bytes.size() < count)
    bytes +=
        hkdf_expand(seeded->key, std::to_string(seeded->block_count++), std::min(count - bytes.size(), kBlockBytes));
  return bytes;
}

}  // namespace

SeededRandom::SeededRandom(ByteView seed, ByteView label)
    : state_(std::make_unique<Native>(derive(seed, transcript({"tfaas/1 seeded random", label})), seeded)) {
  seeded = state_.get();
}

SeededRandom::~SeededRandom() { seeded = state_->outer; }

Bytes random_bytes(size_t count) {
  if (seeded != nullptr) return draw_from_seed(count);
  Bytes bytes(count, '\0');
  const MbedLock lock;
  must_succeed(psa_generate_random(writable_data(bytes), count));
  return bytes;
}

}  // namespace tfaas::crypto
