// One sandbox's calls, fetches, hops and timers: which event comes next, and whom each effect is for.
// Runs under the enclave's lock, and never runs JavaScript itself.
//
// A function runs only on a call's account. With none in flight its timers and fetches wait, and it costs nothing.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "enclave/scheduler/call_queue.h"
#include "enclave/scheduler/mailbox.h"
#include "enclave/scheduler/network.h"

namespace tfaas {

class Instance {
 public:
  struct Step {
    engine::Event event;
    // Whose limits the event runs under.
    CallRef call;
  };

  Instance(FunctionRef function, CallQueue& waiting, std::shared_ptr<Allowance> allowance, Network& network)
      : function_(std::move(function)), waiting_(waiting), allowance_(std::move(allowance)), network_(network) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] size_t call_count() const { return started_.size(); }
  [[nodiscard]] bool has_calls() const { return !started_.empty(); }
  [[nodiscard]] bool is_full() const;
  // Of those that it has started.
  [[nodiscard]] CallRef find_call(uint64_t id) const;
  // Whether it has anything to do besides starting a call.
  [[nodiscard]] bool has_own_step(Time now) const;
  [[nodiscard]] Time next_alarm(Time now) const;

  std::optional<Step> take_step(Time now);
  // `account` is that of the step that had the effect.
  void apply(engine::Effect& effect, const CallRef& account, Time now);
  void use_state(const StateServer& server, std::span<engine::Effect> parts, const CallRef& account);
  void expire(Time now);

  // Its sandbox is ending. The culprit gets the failure, or all of its calls do if there is none.
  void end(const Call* culprit, const Failure& failure);

  // For one that has no calls, and will get no more.
  void close() { mailbox_.reset(); }

  // Called when the network has made a step possible.
  std::function<void()> on_stirred;

 private:
  // A fetch or a hop.
  struct Outgoing {
    std::shared_ptr<Exchange> exchange;
    uint64_t call;
  };

  [[nodiscard]] bool is_timer_due(Time now) const { return wake_at_ && *wake_at_ <= now; }
  std::optional<Step> start_call(Time now);
  void forget_context();
  std::optional<Step> wake(Time now);
  std::optional<Step> continue_exchange();
  [[nodiscard]] bool has_letter() const { return mailbox_ && !mailbox_->letters.empty(); }
  std::optional<Step> take_letter();
  [[nodiscard]] CallRef account_of(uint64_t call) const;
  void attach(Exchange& exchange, uint64_t id);
  void start_outgoing(engine::Effect& effect, const CallRef& account, Time now);
  CallRef end_call(uint64_t id, bool is_out_of_time);
  void tell_outgoing(uint64_t call, bool is_out_of_time);

  FunctionRef function_;
  CallQueue& waiting_;
  std::shared_ptr<Allowance> allowance_;
  Network& network_;
  std::unique_ptr<Egress> egress_;    // From the first fetch.
  std::shared_ptr<Mailbox> mailbox_;  // From the first use of state.
  uint64_t call_count_ = 0;
  uint64_t last_outgoing_id_ = 0;
  // All have the same timeout, so each of these is also in order of deadline.
  std::map<uint64_t, CallRef> started_;
  std::map<uint64_t, Outgoing> outgoing_;

  std::deque<uint64_t> stirred_;  // Exchanges that may have an event.
  std::deque<Step> expired_;      // The sandbox has yet to hear of these.
  std::optional<Time> wake_at_;
  uint64_t wake_call_ = 0;
  unsigned next_source_ = 0;
};

}  // namespace tfaas
