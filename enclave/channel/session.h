// The two sides of a connection's plaintext. No method of a transport calls straight back into its session.
#pragma once

#include <string>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"

namespace tfaas {

// What a caller's connection needs from its peer, and so which timeout applies.
enum class Wait : uint8_t {
  kNothing,    // The enclave is at work on a request, which has a deadline of its own.
  kHandshake,  // TLS, and then the request to attest.
  kRequest,    // The rest of a request.
  kReader,     // That it reads what it was sent.
  kIdle,       // Its next request.
  kLeaving,    // That it closes the connection, as it was asked to.
};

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

  // The rest is for callers' sessions. These two are asked after each batch of input or output.
  [[nodiscard]] virtual Wait waits_for() const { return Wait::kNothing; }
  // Heads, inputs that are still arriving, and outputs that the transport has yet to be given.
  [[nodiscard]] virtual size_t held_bytes() const { return 0; }
  // Asks the caller to send new requests elsewhere, and serves on.
  virtual void go_away() {}
  // Follows go_away(). No new request runs, and the session closes once those in flight have been answered.
  virtual void refuse_requests() {}
  // Gives up all that is in flight, tells the caller why if the protocol has a way, and closes.
  virtual void give_up(const Failure& /*failure*/) {}
};

}  // namespace tfaas
