#pragma once

#include <algorithm>

#include "enclave/channel/cipher.h"

namespace tfaas {

// No encryption, for a function whose config says "http://". The host can read and change all of it.
class PlainCipher : public Cipher {
 public:
  void add_ciphertext(ByteView bytes) override { received_ += bytes; }
  [[nodiscard]] size_t unread_ciphertext_bytes() const override { return received_.size(); }
  std::optional<ByteView> decrypt(std::span<char> buffer) override { return take(received_, buffer); }
  [[nodiscard]] std::string reason_for_end() const override { return ""; }

  [[nodiscard]] bool can_encrypt() const override { return true; }
  void encrypt(ByteView plaintext) override { unsent_ += plaintext; }
  void close() override {}
  ByteView take_ciphertext(std::span<char> buffer) override { return take(unsent_, buffer); }
  [[nodiscard]] bool has_ciphertext() const override { return !unsent_.empty(); }

 private:
  static ByteView take(Bytes& queue, std::span<char> buffer) {
    const size_t count = queue.copy(buffer.data(), buffer.size());
    queue.erase(0, count);
    return {buffer.data(), count};
  }

  Bytes received_;
  Bytes unsent_;
};

}  // namespace tfaas
