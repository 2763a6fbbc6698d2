// One function version's calls and timers: which event comes next, and what each effect means.
// Runs under the enclave's lock, and never runs JavaScript itself.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "enclave/engine/engine.h"
#include "enclave/scheduler/call.h"

namespace tfaas {

class Instance {
 public:
  struct Step {
    engine::Event event;
    // Whose limits the event runs under.
    CallRef call;
  };

  explicit Instance(FunctionRef function) : function_(std::move(function)) {}

  [[nodiscard]] const FunctionRef& function() const { return function_; }
  [[nodiscard]] bool has_calls() const { return !waiting_.empty() || !started_.empty(); }
  [[nodiscard]] bool has_step(Time now) const;
  // When a timer or a deadline is next due. Timers wait while there is no call, so an idle function costs nothing.
  [[nodiscard]] std::optional<Time> next_alarm(Time now) const;

  void enqueue(CallRef call, Time now);
  std::optional<Step> take_step(Time now);
  void apply(engine::Effect effect);
  void expire_calls(Time now);

  // Fails the calls that had started, and forgets the sandbox's state. Those still waiting stay for the next one.
  void fail_started(Call& culprit, Failure failure);

 private:
  [[nodiscard]] bool is_timer_due(Time now) const { return has_calls() && wake_at_ && *wake_at_ <= now; }
  Step start_call();
  Step wake();

  FunctionRef function_;
  uint64_t last_call_id_ = 0;
  // All of a function's calls have the same timeout, so both are also in order of deadline.
  std::deque<CallRef> waiting_;
  std::map<uint64_t, CallRef> started_;
  std::deque<CallRef> expired_;  // The sandbox has yet to hear of these.
  std::optional<Time> wake_at_;
  uint64_t wake_call_id_ = 0;
  bool last_step_was_wake_ = false;
};

}  // namespace tfaas
