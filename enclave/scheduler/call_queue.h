#pragma once

#include <deque>
#include <vector>

#include "enclave/scheduler/call.h"

namespace tfaas {

// The calls that wait for any instance of one function.
//
// A call that another made goes before those that are less deep in their chains, and may have one more instance for
// each step of depth. So the calls that wait for it can never fill all of them, which would be a deadlock.
class CallQueue {
 public:
  // For a further call of that depth. Forgets the calls that were given up, if that makes room.
  [[nodiscard]] bool is_full(size_t depth);
  void push(CallRef call);
  // The call counts as running until on_end().
  CallRef start();
  void on_end() { --running_count_; }
  // Answers the calls whose time is up, and forgets those at the front that were given up.
  void expire(Time now);
  void fail_all(const Failure& failure);

  [[nodiscard]] size_t size() const { return size_; }
  // These two are for a queue that has calls.
  [[nodiscard]] const CallRef& front() const { return by_depth_[deepest_].front(); }
  [[nodiscard]] Time next_deadline() const;
  [[nodiscard]] size_t max_instances() const { return kMaxInstances + deepest_; }
  [[nodiscard]] bool can_start(Time now) const {
    return size_ > 0 && now >= held_until && running_count_ < calls_per_instance * max_instances();
  }

  // No call starts before then.
  Time held_until;
  size_t calls_per_instance = 256;

 private:
  static constexpr size_t kMaxInstances = 64;

  CallRef pop(size_t depth);
  void recount();

  // All have the same timeout, so each of these is in order of deadline.
  std::vector<std::deque<CallRef>> by_depth_{1};
  size_t deepest_ = 0;
  size_t size_ = 0;
  size_t running_count_ = 0;
};

}  // namespace tfaas
