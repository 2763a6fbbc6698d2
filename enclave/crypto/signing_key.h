// ECDSA on P-256 with SHA-256. Public keys are uncompressed points, and signatures are r then s.
#pragma once

#include <memory>

#include "enclave/base/bytes.h"

namespace tfaas::crypto {

class SigningKey {
 public:
  // The key as the library holds it.
  struct Native;

  static SigningKey generate();
  // The same key for the same secret and label.
  static SigningKey derive(ByteView secret, ByteView label);

  [[nodiscard]] Bytes sign(ByteView message) const;
  [[nodiscard]] const Bytes& public_key() const { return public_key_; }
  [[nodiscard]] const Native& native() const { return *key_; }

 private:
  std::shared_ptr<Native> key_;
  Bytes public_key_;
};

bool is_public_key(ByteView bytes);
// Takes any bytes for all three.
bool verify_signature(ByteView public_key, ByteView message, ByteView signature);

}  // namespace tfaas::crypto
