#pragma once

#include <memory>

#include "enclave/base/bytes.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {

// SHA-256 of bytes that come in pieces.
class Sha256Stream {
 public:
  Sha256Stream();
  Sha256Stream(Sha256Stream&&) noexcept;
  Sha256Stream& operator=(Sha256Stream&&) noexcept;
  ~Sha256Stream();

  void add(ByteView bytes);
  // Of all so far. More may follow.
  [[nodiscard]] Bytes hash() const;

 private:
  struct Native;
  std::unique_ptr<Native> context_;
};

}  // namespace tfaas::crypto
