#include "enclave/scheduler/instance.h"

#include <algorithm>

#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

using engine::EffectKind;
using engine::EventKind;

// 2200-01-01: past any deadline, and within what Time can hold.
constexpr double kLatestWakeMs = 7'258'118'400'000;

bool is_abandoned(const CallRef& call) { return !call->is_awaited(); }

}  // namespace

bool Instance::has_step(Time now) const {
  const bool has_news = !expired_.empty() && expired_.front().call;
  return has_news || !waiting_.empty() ||
         (has_calls() && (!expired_.empty() || !stirred_.empty() || is_timer_due(now)));
}

std::optional<Time> Instance::next_alarm(Time now) const {
  Time alarm = egress_ ? egress_->next_expiry().value_or(Time::max()) : Time::max();
  if (!waiting_.empty()) alarm = std::min(alarm, waiting_.front()->deadline);
  if (!started_.empty()) alarm = std::min(alarm, started_.begin()->second->deadline);
  if (!fetches_.empty()) alarm = std::min(alarm, fetches_.begin()->second.exchange->deadline);
  if (has_calls() && wake_at_ && *wake_at_ > now) alarm = std::min(alarm, *wake_at_);
  return alarm == Time::max() ? std::nullopt : std::optional(alarm);
}

void Instance::enqueue(CallRef call, Time now) {
  if (waiting_.size() >= kMaxWaitingCalls) std::erase_if(waiting_, is_abandoned);
  if (waiting_.size() >= kMaxWaitingCalls) return call->finish(overloaded());
  call->deadline = now + timeout();
  waiting_.push_back(std::move(call));
}

std::optional<Instance::Step> Instance::take_step(Time now) {
  while (!waiting_.empty() && is_abandoned(waiting_.front())) waiting_.pop_front();
  if (!has_step(now)) return std::nullopt;
  std::optional<Step> step;
  if (!expired_.empty()) {
    step = std::move(expired_.front());
    expired_.pop_front();
    if (!step->call) step->call = account_of(0);
  }
  // Timers, new calls and the network take turns, so that none starves the others.
  for (int tries = 0; tries < 3 && !step; ++tries) {
    const unsigned source = next_source_++ % 3;
    step = source == 0 ? wake(now) : source == 1 ? continue_exchange() : start_call();
  }
  if (step) step->event.now_ms = to_unix_ms(now);
  return step;
}

std::optional<Instance::Step> Instance::start_call() {
  if (waiting_.empty()) return std::nullopt;
  const CallRef call = std::move(waiting_.front());
  waiting_.pop_front();
  attach(*call, (2 * call_count_++) + 1);
  started_[call->id()] = call;
  return Step{call->start(), call};
}

std::optional<Instance::Step> Instance::wake(Time now) {
  if (!is_timer_due(now)) return std::nullopt;
  wake_at_.reset();
  return Step{{.kind = EventKind::kWake, .data_is_text = true}, account_of(wake_call_)};
}

// An exchange stays in line until it has nothing more to say.
std::optional<Instance::Step> Instance::continue_exchange() {
  while (!stirred_.empty()) {
    const uint64_t id = stirred_.front();
    stirred_.pop_front();
    std::optional<engine::Event> event;
    uint64_t call = id;
    if (const auto started = started_.find(id); started != started_.end()) {
      event = started->second->take_event();
    } else if (const auto fetch = fetches_.find(id); fetch != fetches_.end()) {
      call = fetch->second.call;
      event = fetch->second.exchange->take_event();
      if (fetch->second.exchange->is_done()) fetches_.erase(fetch);
    }
    if (!event) continue;
    if (std::ranges::find(stirred_, id) == stirred_.end()) stirred_.push_back(id);
    return Step{std::move(*event), account_of(call)};
  }
  return std::nullopt;
}

// What outlives its call runs on the account of the oldest one.
CallRef Instance::account_of(uint64_t call) const {
  auto found = started_.find(call);
  if (found == started_.end()) found = started_.begin();
  return found != started_.end() ? found->second : waiting_.front();
}

void Instance::attach(Exchange& exchange, uint64_t id) {
  exchange.attach(id, [this, id] {
    if (std::ranges::find(stirred_, id) == stirred_.end()) stirred_.push_back(id);
    on_stirred();
  });
}

void Instance::apply(engine::Effect& effect, Time now) {
  if (effect.kind == EffectKind::kWakeAt) {
    wake_call_ = effect.id;
    wake_at_.reset();
    if (effect.number >= 0 && effect.number < kLatestWakeMs) {
      wake_at_ = Time(std::chrono::milliseconds(static_cast<int64_t>(effect.number)));
    }
  } else if (effect.kind == EffectKind::kFetch) {
    start_fetch(effect, now);
  } else if (const auto call = started_.find(effect.id); call != started_.end()) {
    call->second->apply(effect);
    if (call->second->is_done()) started_.extract(call).mapped()->detach();
  } else if (const auto fetch = fetches_.find(effect.id); fetch != fetches_.end()) {
    fetch->second.exchange->apply(effect);
    if (effect.kind == EffectKind::kForget) fetches_.erase(fetch);
  }
}

void Instance::start_fetch(engine::Effect& effect, Time now) {
  // The API keeps to both rules, so only a forged effect is dropped here.
  if (effect.id % 2 != 0 || effect.id <= last_fetch_id_ || fetches_.size() >= kMaxOpenFetches) return;
  last_fetch_id_ = effect.id;
  if (!egress_) egress_ = network_.open_egress(function_);
  const bool has_call = effect.number > 0 && effect.number < static_cast<double>(2 * call_count_);
  const std::shared_ptr<Exchange> exchange = egress_->new_fetch();
  exchange->deadline = now + timeout();
  fetches_[effect.id] = {exchange, has_call ? static_cast<uint64_t>(effect.number) : 0};
  attach(*exchange, effect.id);
  exchange->apply(effect);
}

void Instance::expire(Time now) {
  while (!started_.empty() && started_.begin()->second->deadline <= now) {
    const CallRef call = started_.extract(started_.begin()).mapped();
    call->detach();
    call->finish(timed_out(*call, true));
    expired_.push_front({{.kind = EventKind::kExpire, .id = call->id()}, call});
  }
  for (; !waiting_.empty() && waiting_.front()->deadline <= now; waiting_.pop_front()) {
    waiting_.front()->finish(timed_out(*waiting_.front(), false));
  }
  for (; !fetches_.empty() && fetches_.begin()->second.exchange->deadline <= now; fetches_.erase(fetches_.begin())) {
    expired_.push_back({{.kind = EventKind::kAbort,
                         .id = fetches_.begin()->first,
                         .text = "it took longer than the function's timeoutMs"}});
  }
  if (egress_) egress_->expire(now);
}

void Instance::fail_started(Call& culprit, Failure failure) {
  // A waiting call can be charged for an old timer, but is not to blame for it.
  if (culprit.id() != 0) culprit.finish(std::move(failure));
  culprit.cpu_used = {};
  for (const auto& [id, call] : std::exchange(started_, {})) {
    call->detach();
    call->finish(instance_ended());
  }
  fetches_.clear();
  last_fetch_id_ = 0;
  stirred_.clear();
  expired_.clear();
  wake_at_.reset();
}

}  // namespace tfaas
