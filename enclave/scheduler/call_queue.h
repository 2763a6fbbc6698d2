#pragma once

#include <deque>

#include "enclave/scheduler/call.h"

namespace tfaas {

// The calls that wait for any instance of one function. All have the same timeout, so they are in order of deadline.
class CallQueue {
 public:
  // Forgets the calls that were given up, if that makes room.
  [[nodiscard]] bool is_full();
  void push(CallRef call) { calls_.push_back(std::move(call)); }
  CallRef pop();
  // Answers the calls whose time is up, and forgets those at the front that were given up.
  void expire(Time now);
  void fail_all(const Failure& failure);

  [[nodiscard]] size_t size() const { return calls_.size(); }
  [[nodiscard]] const CallRef& front() const { return calls_.front(); }
  [[nodiscard]] bool can_start(Time now) const { return !calls_.empty() && now >= held_until; }

  // No call starts before then.
  Time held_until;

 private:
  std::deque<CallRef> calls_;
};

}  // namespace tfaas
