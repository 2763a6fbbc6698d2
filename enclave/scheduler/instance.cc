#include "enclave/scheduler/instance.h"

#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

using engine::EffectKind;
using engine::EventKind;

// 2200-01-01: past any deadline, and within what Time can hold.
constexpr double kLatestWakeMs = 7'258'118'400'000;

bool is_abandoned(const CallRef& call) { return call->responder == nullptr; }

Result<Value> result_of(const Call& call, engine::Effect& effect) {
  if (effect.kind == EffectKind::kRefuseInput) {
    return bad_input("The input is not valid JSON: " + effect.text + ". Send JSON, or send it as bytes.");
  }
  if (effect.kind != EffectKind::kReturn) {
    return function_threw(call, effect.text, effect.data_is_text && effect.data.size() <= kMaxHeaderBytes ? effect.data : "");
  }
  if (effect.data_is_too_large) return output_too_large();
  return Value{std::move(effect.data), effect.data_is_text};
}

}  // namespace

bool Instance::has_step(Time now) const { return !waiting_.empty() || !expired_.empty() || is_timer_due(now); }

std::optional<Time> Instance::next_alarm(Time now) const {
  if (!has_calls()) return std::nullopt;
  const Time deadline = started_.empty() ? waiting_.front()->deadline : started_.begin()->second->deadline;
  return wake_at_ && *wake_at_ > now ? std::min(deadline, *wake_at_) : deadline;
}

void Instance::enqueue(CallRef call, Time now) {
  if (waiting_.size() >= kMaxWaitingCalls) std::erase_if(waiting_, is_abandoned);
  if (waiting_.size() >= kMaxWaitingCalls) return call->finish(overloaded());
  call->deadline = now + std::chrono::milliseconds(function_->manifest.timeout_ms());
  waiting_.push_back(std::move(call));
}

std::optional<Instance::Step> Instance::take_step(Time now) {
  while (!waiting_.empty() && is_abandoned(waiting_.front())) waiting_.pop_front();
  if (!has_step(now)) return std::nullopt;
  Step step{};
  if (!expired_.empty()) {
    step = {{.kind = EventKind::kExpire, .call = expired_.front()->id}, expired_.front()};
    expired_.pop_front();
  } else {
    // Timers and new calls take turns, so that neither starves the other.
    last_step_was_wake_ = is_timer_due(now) && (waiting_.empty() || !last_step_was_wake_);
    step = last_step_was_wake_ ? wake() : start_call();
  }
  step.event.now_ms = to_unix_ms(now);
  return step;
}

Instance::Step Instance::start_call() {
  const CallRef call = std::move(waiting_.front());
  waiting_.pop_front();
  call->id = ++last_call_id_;
  started_[call->id] = call;
  return {{.kind = EventKind::kCall,
           .call = call->id,
           .text = call->request_id,
           .data = std::move(call->input.bytes),
           .data_is_text = call->input.is_json},
          call};
}

Instance::Step Instance::wake() {
  wake_at_.reset();
  // A timer that outlives its call runs on the account of the oldest one.
  auto owner = started_.find(wake_call_id_);
  if (owner == started_.end()) owner = started_.begin();
  return {{.kind = EventKind::kWake}, owner != started_.end() ? owner->second : waiting_.front()};
}

void Instance::apply(engine::Effect effect) {
  if (effect.kind == EffectKind::kWakeAt) {
    wake_call_id_ = effect.call;
    wake_at_.reset();
    if (effect.number >= 0 && effect.number < kLatestWakeMs) {
      wake_at_ = Time(std::chrono::milliseconds(static_cast<int64_t>(effect.number)));
    }
  } else if (const auto started = started_.extract(effect.call)) {
    started.mapped()->finish(result_of(*started.mapped(), effect));
  }
}

void Instance::expire_calls(Time now) {
  for (; !started_.empty() && started_.begin()->second->deadline <= now; started_.erase(started_.begin())) {
    expired_.push_back(started_.begin()->second);
    expired_.back()->finish(timed_out(*expired_.back(), true));
  }
  for (; !waiting_.empty() && waiting_.front()->deadline <= now; waiting_.pop_front()) {
    waiting_.front()->finish(timed_out(*waiting_.front(), false));
  }
}

void Instance::fail_started(Call& culprit, Failure failure) {
  // A waiting call can be charged for an old timer, but is not to blame for it.
  if (culprit.id != 0) culprit.finish(std::move(failure));
  culprit.cpu_used = {};
  for (const auto& [id, call] : std::exchange(started_, {})) call->finish(instance_ended());
  expired_.clear();
  wake_at_.reset();
}

}  // namespace tfaas
