#include "enclave/scheduler/instance.h"

#include <algorithm>

#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

using engine::EffectKind;
using engine::EventKind;

// 2200-01-01: past any deadline, and within what Time can hold.
constexpr double kLatestWakeMs = 7'258'118'400'000;

constexpr size_t kMaxCallsPerInstance = 256;
// A fetch's connection, with its TLS state and its buffers.
constexpr size_t kFetchBytes = 128 * kKiB;

}  // namespace

bool Instance::is_full() const {
  return started_.size() >= (function_->manifest.fresh_context() ? 1 : kMaxCallsPerInstance);
}

bool Instance::has_own_step(Time now) const {
  const bool has_news = !expired_.empty() && expired_.front().call;
  return has_news || (has_calls() && (!expired_.empty() || !stirred_.empty() || is_timer_due(now)));
}

Time Instance::next_alarm(Time now) const {
  Time alarm = egress_ ? egress_->next_expiry().value_or(Time::max()) : Time::max();
  if (!started_.empty()) alarm = std::min(alarm, started_.begin()->second->deadline);
  if (!fetches_.empty()) alarm = std::min(alarm, fetches_.begin()->second.exchange->deadline);
  if (has_calls() && wake_at_ && *wake_at_ > now) alarm = std::min(alarm, *wake_at_);
  return alarm;
}

std::optional<Instance::Step> Instance::take_step(Time now) {
  waiting_.expire(now);
  if (!has_own_step(now)) {
    if (is_full() || !waiting_.can_start(now)) return std::nullopt;
    if (function_->manifest.fresh_context()) forget_context();
  }
  std::optional<Step> step;
  if (!expired_.empty()) {
    step = std::move(expired_.front());
    expired_.pop_front();
    if (!step->call) step->call = account_of(0);
  }
  // Timers, new calls and the network take turns, so that none starves the others.
  for (int tries = 0; tries < 3 && !step; ++tries) {
    const unsigned source = next_source_++ % 3;
    step = source == 0 ? wake(now) : source == 1 ? continue_exchange() : start_call(now);
  }
  if (step) step->event.now_ms = to_unix_ms(now);
  return step;
}

std::optional<Instance::Step> Instance::start_call(Time now) {
  if (is_full() || !waiting_.can_start(now)) return std::nullopt;
  const CallRef call = waiting_.pop();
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
  exchange->deadline = now + timeout_of(*function_);
  fetches_[effect.id] = {exchange, has_call ? static_cast<uint64_t>(effect.number) : 0};
  attach(*exchange, effect.id);
  if (exchange->reserve(allowance_, kFetchBytes)) return exchange->apply(effect);
  exchange->on_no_room();
}

void Instance::expire(Time now) {
  while (!started_.empty() && started_.begin()->second->deadline <= now) {
    const CallRef call = started_.extract(started_.begin()).mapped();
    call->detach();
    call->finish(timed_out(*call, true));
    expired_.push_front({{.kind = EventKind::kExpire, .id = call->id()}, call});
  }
  for (; !fetches_.empty() && fetches_.begin()->second.exchange->deadline <= now; fetches_.erase(fetches_.begin())) {
    expired_.push_back({{.kind = EventKind::kAbort,
                         .id = fetches_.begin()->first,
                         .text = "it took longer than the function's timeoutMs"}});
  }
  if (egress_) egress_->expire(now);
}

// A waiting call can be charged for an old timer, but is not to blame for it, and waits on.
void Instance::end(const Call* culprit, const Failure& failure) {
  for (const auto& [id, call] : std::exchange(started_, {})) {
    call->detach();
    call->finish(culprit == nullptr || culprit == call.get() ? failure : instance_ended());
  }
  forget_context();
  egress_.reset();
}

void Instance::forget_context() {
  fetches_.clear();
  last_fetch_id_ = 0;
  stirred_.clear();
  expired_.clear();
  wake_at_.reset();
}

}  // namespace tfaas
