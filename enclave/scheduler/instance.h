// One function version's calls, fetches and timers: which event comes next, and whom each effect is for.
// Runs under the enclave's lock, and never runs JavaScript itself.
//
// A function runs only on a call's account. With none in flight its timers and fetches wait, and it costs nothing.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "enclave/scheduler/call.h"
#include "enclave/scheduler/network.h"

namespace tfaas {

class Instance {
 public:
  struct Step {
    engine::Event event;
    // Whose limits the event runs under.
    CallRef call;
  };

  Instance(FunctionRef function, Network& network) : function_(std::move(function)), network_(network) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] const FunctionRef& function() const { return function_; }
  [[nodiscard]] bool has_calls() const { return !waiting_.empty() || !started_.empty(); }
  [[nodiscard]] bool has_step(Time now) const;
  [[nodiscard]] std::optional<Time> next_alarm(Time now) const;

  void enqueue(CallRef call, Time now);
  std::optional<Step> take_step(Time now);
  void apply(engine::Effect& effect, Time now);
  void expire(Time now);

  // Fails the calls that had started, and forgets the sandbox's state. Those still waiting stay for the next one.
  void fail_started(Call& culprit, Failure failure);

  // Called when the network has made a step possible.
  std::function<void()> on_stirred;

 private:
  struct Fetch {
    std::shared_ptr<Exchange> exchange;
    uint64_t call;
  };

  [[nodiscard]] bool is_timer_due(Time now) const { return wake_at_ && *wake_at_ <= now; }
  [[nodiscard]] Duration timeout() const { return std::chrono::milliseconds(function_->manifest.timeout_ms()); }
  std::optional<Step> start_call();
  std::optional<Step> wake(Time now);
  std::optional<Step> continue_exchange();
  [[nodiscard]] CallRef account_of(uint64_t call) const;
  void attach(Exchange& exchange, uint64_t id);
  void start_fetch(engine::Effect& effect, Time now);

  FunctionRef function_;
  Network& network_;
  std::unique_ptr<Egress> egress_;  // From the first fetch.
  uint64_t call_count_ = 0;
  uint64_t last_fetch_id_ = 0;
  // All have the same timeout, so each of these is also in order of deadline.
  std::deque<CallRef> waiting_;
  std::map<uint64_t, CallRef> started_;
  std::map<uint64_t, Fetch> fetches_;

  std::deque<uint64_t> stirred_;  // Exchanges that may have an event.
  std::deque<Step> expired_;      // The sandbox has yet to hear of these.
  std::optional<Time> wake_at_;
  uint64_t wake_call_ = 0;
  unsigned next_source_ = 0;
};

}  // namespace tfaas
