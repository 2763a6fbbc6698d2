#pragma once

#include <optional>
#include <span>
#include <string>

#include "enclave/base/bytes.h"

namespace tfaas {

// What lies between a connection's plaintext and its socket.
class Cipher {
 public:
  virtual ~Cipher() = default;

  virtual void add_ciphertext(ByteView bytes) = 0;
  [[nodiscard]] virtual size_t unread_ciphertext_bytes() const = 0;
  // Advances a handshake too. No bytes if it needs more ciphertext; nothing if the connection is over.
  virtual std::optional<ByteView> decrypt(std::span<char> buffer) = 0;
  // Why there is no more plaintext. Empty if the peer is known to have meant that.
  [[nodiscard]] virtual std::string reason_for_end() const = 0;

  [[nodiscard]] virtual bool can_encrypt() const = 0;
  virtual void encrypt(ByteView plaintext) = 0;
  virtual void close() = 0;
  virtual ByteView take_ciphertext(std::span<char> buffer) = 0;
  [[nodiscard]] virtual bool has_ciphertext() const = 0;
};

}  // namespace tfaas
