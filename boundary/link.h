// One side's view of the boundary: a ring each way, and the peer's doorbell. For one thread at a time.
//
// The cycle is drain(), do the work, flush(), and sleep on the doorbell if prepare_to_sleep() allows.
// Only flush() makes a system call, and only when the peer sleeps.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "boundary/layout.h"
#include "boundary/ring.h"

namespace tfaas::boundary {

enum class Side : uint8_t { kHost, kEnclave };

class Receiver {
 public:
  virtual ~Receiver() = default;
  virtual void on_socket_bytes(uint64_t connection, std::string_view bytes) = 0;
  // False if the message makes no sense, which breaks the link.
  virtual bool on_message(std::string_view serialized) = 0;
};

class Link {
 public:
  Link(SharedMemory& shared, Side side, std::function<void()> ring_doorbell);

  // Neither blocks. What does not fit waits in private memory, where credit bounds it.
  void send_socket_bytes(uint64_t connection, std::string_view bytes);
  void send_message(std::string_view serialized);

  // Hands over one batch of what has arrived. False if the peer has broken the protocol.
  [[nodiscard]] bool drain(Receiver& receiver);
  void flush();
  [[nodiscard]] bool has_unsent() const { return !unsent_.empty(); }

  // True if there is nothing to do, and the peer will now ring when there is.
  [[nodiscard]] bool prepare_to_sleep();
  // Spares the peer a ring after waking for some other reason.
  void stay_awake();

 private:
  struct Unsent {
    RecordKind kind;
    uint64_t connection;
    std::string payload;
  };

  void send(RecordKind kind, uint64_t connection, std::string_view payload);
  void write_unsent();
  bool hand_over(const Record& record, Receiver& receiver);

  RingMemory& inbound_;
  RingMemory& outbound_;
  RingReader reader_;
  RingWriter writer_;
  std::function<void()> ring_doorbell_;
  size_t max_message_bytes_;
  std::deque<Unsent> unsent_;
  std::string partial_message_;
};

}  // namespace tfaas::boundary
