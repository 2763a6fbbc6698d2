#pragma once

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"

namespace tfaas {

// Keys that only this runtime gets, and only on this CPU.
class Sealer {
 public:
  struct Key {
    Bytes secret;
    // To be kept beside what the key seals. It is no secret.
    Bytes request;
  };

  virtual ~Sealer() = default;

  [[nodiscard]] virtual Key new_sealing_key() const = 0;
  // The request has been with the host, so it may be any bytes. A failure's message is a clause that gives the cause.
  [[nodiscard]] virtual Result<Bytes> find_sealing_key(ByteView request) const = 0;
  // True if the CPU has been patched since, and its older self could still open what that key sealed.
  [[nodiscard]] virtual bool is_sealing_key_outdated(ByteView request) const = 0;
};

// For a CPU that is emulated, and so never patched.
class FixedSealer : public Sealer {
 public:
  explicit FixedSealer(Bytes secret) : secret_(std::move(secret)) {}

  [[nodiscard]] Key new_sealing_key() const override { return {secret_, {}}; }
  [[nodiscard]] Result<Bytes> find_sealing_key(ByteView) const override { return secret_; }
  [[nodiscard]] bool is_sealing_key_outdated(ByteView) const override { return false; }

 private:
  Bytes secret_;
};

}  // namespace tfaas
