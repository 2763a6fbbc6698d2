#pragma once

#include <openssl/evp.h>

#include "enclave/base/bytes.h"
#include "enclave/crypto/openssl.h"

namespace tfaas::crypto {

// While it lives, all that OpenSSL draws on this thread follows from the arguments alone. Other threads are not
// affected, as each has generators of its own. So it must span no work but that of the function that owns the seed.
class SeededRandom {
 public:
  SeededRandom(ByteView seed, ByteView label);
  SeededRandom(const SeededRandom&) = delete;
  SeededRandom& operator=(const SeededRandom&) = delete;
  ~SeededRandom();

 private:
  using Generator = Owned<EVP_RAND_CTX, EVP_RAND_CTX_free>;

  static Generator share(EVP_RAND_CTX* generator);
  static Generator instantiate(const char* name, EVP_RAND_CTX* parent, const OSSL_PARAM* parameters);
  // Takes over both. A thread with the wrong ones cannot go on.
  static void install(Generator for_public, Generator for_private) noexcept;

  Generator own_public_;
  Generator own_private_;
};

}  // namespace tfaas::crypto
