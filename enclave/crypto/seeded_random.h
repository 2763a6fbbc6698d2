#pragma once

#include <memory>

#include "enclave/base/bytes.h"

namespace tfaas::crypto {

// While it lives, all that this thread draws follows from the arguments alone: with OpenSSL all that the library draws,
// and with Mbed TLS random_bytes(). Other threads are not affected. So it must span no work but that of the function
// that owns the seed.
class SeededRandom {
 public:
  struct Native;

  SeededRandom(ByteView seed, ByteView label);
  SeededRandom(const SeededRandom&) = delete;
  SeededRandom& operator=(const SeededRandom&) = delete;
  ~SeededRandom();

 private:
  std::unique_ptr<Native> state_;
};

}  // namespace tfaas::crypto
