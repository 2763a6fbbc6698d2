// The two sides of a connection's plaintext. No method calls straight back into the other side.
#pragma once

#include "enclave/base/bytes.h"

namespace tfaas {

class Transport {
 public:
  virtual ~Transport() = default;
  virtual void send(Bytes plaintext) = 0;
  // Stops input until resume(), after which receive() is called even if there are no more bytes.
  virtual void pause() = 0;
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
};

}  // namespace tfaas
