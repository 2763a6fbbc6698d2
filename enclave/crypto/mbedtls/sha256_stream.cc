#include "enclave/crypto/sha256_stream.h"

#include "enclave/crypto/mbedtls/mbedtls.h"

namespace tfaas::crypto {

struct Sha256Stream::Native {
  ~Native() { psa_hash_abort(&operation); }

  psa_hash_operation_t operation = psa_hash_operation_init();
};

Sha256Stream::Sha256Stream() : context_(std::make_unique<Native>()) {
  must_succeed(psa_hash_setup(&context_->operation, PSA_ALG_SHA_256));
}

Sha256Stream::Sha256Stream(Sha256Stream&&) noexcept = default;
Sha256Stream& Sha256Stream::operator=(Sha256Stream&&) noexcept = default;
Sha256Stream::~Sha256Stream() = default;

void Sha256Stream::add(ByteView bytes) {
  must_succeed(psa_hash_update(&context_->operation, unsigned_data(bytes), bytes.size()));
}

Bytes Sha256Stream::hash() const {
  Native copy;
  Bytes digest(kHashBytes, '\0');
  size_t digest_bytes = 0;
  must_succeed(psa_hash_clone(&context_->operation, &copy.operation));
  must_succeed(psa_hash_finish(&copy.operation, writable_data(digest), digest.size(), &digest_bytes));
  return digest;
}

}  // namespace tfaas::crypto
