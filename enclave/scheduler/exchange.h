// A request and its reply, between a function and the network: a call that came in, or a fetch or hop that went out.
// "Input" flows to the function, and "output" from it. Runs under the enclave's lock.
#pragma once

#include <functional>
#include <optional>

#include "enclave/accounting/bill.h"
#include "enclave/base/limits.h"
#include "enclave/engine/events.h"
#include "enclave/platform/clock.h"
#include "enclave/scheduler/allowance.h"

namespace tfaas {

class Exchange {
 public:
  virtual ~Exchange() = default;

  // Holds `own_bytes` for as long as it lives, and its input until the function takes that. False if there is no room.
  [[nodiscard]] bool reserve(std::shared_ptr<Allowance> allowance, size_t own_bytes, size_t expected_input_bytes = 0);

  // For the network. It stops adding while the input is full, until on_input_wanted().
  void add_input(ByteView bytes);
  void end_input();
  [[nodiscard]] bool is_input_full() const { return !takes_all_input() && input_.size() >= kStreamWindowBytes; }
  [[nodiscard]] size_t unread_input_bytes() const { return input_.size() + reader_bytes_; }
  // Because it is being collected as one value, or dropped.
  [[nodiscard]] bool takes_all_input() const { return wanted_ == Wanted::kAll || is_input_dropped_; }
  // Whether the peer must keep sending, as nothing else would end the wait.
  [[nodiscard]] bool is_input_due() const { return takes_all_input() || is_reader_waiting_; }
  // The network is ready for another chunk of output.
  void make_room();
  [[nodiscard]] bool has_room() const { return room_ == Room::kKnown; }

  // For the instance. `on_event` is called whenever take_event() may have something new.
  void attach(uint64_t id, std::function<void()> on_event);
  virtual void detach() { on_event_ = nullptr; }
  [[nodiscard]] uint64_t id() const { return id_; }
  virtual std::optional<engine::Event> take_event();
  virtual void apply(engine::Effect& effect);
  // Fails it, as its function's allowance is used up.
  virtual void on_no_room() = 0;
  // The call that it was opened for has ended, or has lost its caller.
  virtual void on_call_end(bool /*is_out_of_time*/) {}
  // True once neither side has any more use for it.
  [[nodiscard]] virtual bool is_done() const = 0;

  // For a reader that is not a function, and so has no allowance or deadline: what it holds, and whether it waits.
  void describe_reader(size_t held_bytes, bool is_waiting);
  // For such a reader too. It writes whether or not there is room, and gets kRoom once there is.
  void write_unasked(Bytes chunk);

  Time deadline;
  // For one that the function opened.
  std::shared_ptr<Bill> payer;

 protected:
  virtual void on_input_added(size_t /*size_bytes*/) {}
  virtual void on_input_wanted(size_t taken_bytes) = 0;
  virtual void on_input_too_large() = 0;
  virtual void write(engine::Effect& chunk) = 0;

  // The input goes with the event if all of it is there.
  engine::Event with_whole_input(engine::Event event);
  [[nodiscard]] ByteView buffered_input() const { return input_; }
  // Reserves this much beside its own bytes, while it has no input. False if there is no room.
  [[nodiscard]] bool hold(size_t size_bytes) { return reservation_.resize(own_bytes_ + size_bytes); }
  void drop_input();
  void abort(std::string reason, bool can_retry = false);
  void stir() const;

 private:
  Bytes take_input();
  void grow_input(size_t needed_bytes);

  enum class Wanted : uint8_t { kNothing, kSome, kAll };
  enum class Room : uint8_t { kKnown, kAwaited, kMade };

  uint64_t id_ = 0;
  std::function<void()> on_event_;
  Bytes input_;
  Reservation reservation_;
  size_t own_bytes_ = 0;
  size_t reader_bytes_ = 0;
  size_t likely_input_bytes_ = 0;
  bool wants_text_ = false;
  bool is_reader_waiting_ = false;
  bool is_input_ended_ = false;
  bool is_input_dropped_ = false;
  Wanted wanted_ = Wanted::kNothing;
  Room room_ = Room::kKnown;
  std::optional<engine::Event> abort_;
};

}  // namespace tfaas
