// The two sides of a connection's plaintext. No method of a transport calls straight back into its session.
#pragma once

#include <string>

#include "enclave/base/bytes.h"

namespace tfaas {

class Transport {
 public:
  virtual ~Transport() = default;
  virtual void send(Bytes plaintext) = 0;
  // False while much is unsent. A stream then waits for on_room().
  [[nodiscard]] virtual bool has_room() const = 0;
  // Stops input until resume(), after which receive() is called even if there are no more bytes.
  virtual void pause() = 0;
  // Also leads to a call of on_room().
  virtual void resume() = 0;
  // After what has been sent.
  virtual void close() = 0;
};

// One application protocol.
class Session {
 public:
  virtual ~Session() = default;
  // Returns how many bytes it took, which is all of them unless it paused or closed the transport.
  virtual size_t receive(ByteView plaintext) = 0;
  // May come at any time that there is room.
  virtual void on_room() {}
  // All that the peer sent has been received. The reason is empty if it is known to have sent no more.
  virtual void on_end(const std::string& /*reason*/) {}
};

}  // namespace tfaas
