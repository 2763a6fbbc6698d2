#include "enclave/scheduler/instance.h"

#include <algorithm>

#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

using engine::EffectKind;
using engine::EventKind;

constexpr double kLatestWakeMs = kLatestUnixMs;

// A fetch's connection, with its TLS state and its buffers.
constexpr size_t kFetchBytes = 128 * kKiB;
constexpr size_t kHopBytes = kKiB;

}  // namespace

bool Instance::is_full() const { return started_.size() >= waiting_.calls_per_instance; }

CallRef Instance::find_call(uint64_t id) const {
  const auto found = started_.find(id);
  return found != started_.end() ? found->second : nullptr;
}

bool Instance::has_own_step(Time now) const {
  const bool has_news = !expired_.empty() && expired_.front().call;
  return has_news || (has_calls() && (!expired_.empty() || !stirred_.empty() || has_letter() || is_timer_due(now)));
}

Time Instance::next_alarm(Time now) const {
  Time alarm = egress_ ? egress_->next_expiry().value_or(Time::max()) : Time::max();
  if (!started_.empty()) alarm = std::min(alarm, started_.begin()->second->deadline);
  if (!outgoing_.empty()) alarm = std::min(alarm, outgoing_.begin()->second.exchange->deadline);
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
  // Timers, new calls, the network and state take turns, so that none starves the others.
  for (int tries = 0; tries < 4 && !step; ++tries) {
    const unsigned source = next_source_++ % 4;
    step = source == 0 ? wake(now) : source == 1 ? continue_exchange() : source == 2 ? start_call(now) : take_letter();
  }
  if (step) step->event.now_ms = to_unix_ms(now);
  return step;
}

std::optional<Instance::Step> Instance::start_call(Time now) {
  if (is_full() || !waiting_.can_start(now)) return std::nullopt;
  const CallRef call = waiting_.start();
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
      if (started->second->is_cut_short()) return Step{{.kind = EventKind::kExpire, .id = id}, end_call(id, true)};
      event = started->second->take_event();
      if (event && event->kind == EventKind::kAbort) tell_outgoing(id, false);
    } else if (const auto fetch = outgoing_.find(id); fetch != outgoing_.end()) {
      call = fetch->second.call;
      event = fetch->second.exchange->take_event();
      if (fetch->second.exchange->is_done()) outgoing_.erase(fetch);
    }
    if (!event) continue;
    if (std::ranges::find(stirred_, id) == stirred_.end()) stirred_.push_back(id);
    return Step{std::move(*event), account_of(call)};
  }
  return std::nullopt;
}

std::optional<Instance::Step> Instance::take_letter() {
  if (!has_letter()) return std::nullopt;
  Step step{std::move(mailbox_->letters.front().event), account_of(mailbox_->letters.front().call)};
  mailbox_->letters.pop_front();
  return step;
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

void Instance::apply(engine::Effect& effect, const CallRef& account, Time now) {
  if (effect.kind == EffectKind::kWakeAt) {
    wake_call_ = effect.id;
    wake_at_.reset();
    if (effect.number >= 0 && effect.number < kLatestWakeMs) {
      wake_at_ = Time(std::chrono::milliseconds(static_cast<int64_t>(effect.number)));
    }
  } else if (effect.kind == EffectKind::kFetch || effect.kind == EffectKind::kInvoke) {
    start_outgoing(effect, account, now);
  } else if (const auto call = started_.find(effect.id); call != started_.end()) {
    call->second->apply(effect);
    if (call->second->is_done()) end_call(effect.id, false);
  } else if (const auto fetch = outgoing_.find(effect.id); fetch != outgoing_.end()) {
    fetch->second.exchange->apply(effect);
    if (effect.kind == EffectKind::kForget) outgoing_.erase(fetch);
  }
}

void Instance::use_state(const StateServer& server, std::span<engine::Effect> parts, const CallRef& account) {
  // The API keeps to this rule, so only a forged effect is dropped here.
  if (parts.front().id % 2 != 0) return;
  if (!mailbox_) mailbox_ = std::make_shared<Mailbox>(allowance_, on_stirred);
  const double number = parts.front().number;
  const bool has_call = number > 0 && number < static_cast<double>(2 * call_count_);
  const CallRef call = has_call ? find_call(static_cast<uint64_t>(number)) : nullptr;
  server(parts, call ? call : account, mailbox_);
}

void Instance::start_outgoing(engine::Effect& effect, const CallRef& account, Time now) {
  // The API keeps to these rules, so only a forged effect is dropped here.
  if (effect.id % 2 != 0 || effect.id <= last_outgoing_id_ || outgoing_.size() >= kMaxOpenFetches) return;
  const bool is_fetch = effect.kind == EffectKind::kFetch;
  if (!is_fetch && account->switchboard == nullptr) return;
  last_outgoing_id_ = effect.id;
  const bool has_call = effect.number > 0 && effect.number < static_cast<double>(2 * call_count_);
  const uint64_t call_id = has_call ? static_cast<uint64_t>(effect.number) : 0;
  const auto started = started_.find(call_id);
  const CallRef call = started != started_.end() ? started->second : nullptr;

  if (is_fetch && !egress_) egress_ = network_.open_egress(function_);
  const std::shared_ptr<Exchange> exchange = is_fetch ? egress_->new_fetch() : account->switchboard->new_hop(call);
  const CallRef& payer = call ? call : account;
  if (is_fetch) exchange->payer = {payer, &payer->bill};
  exchange->deadline = now + timeout_of(*function_);
  outgoing_[effect.id] = {exchange, call_id};
  attach(*exchange, effect.id);
  if (exchange->reserve(allowance_, is_fetch ? kFetchBytes : kHopBytes)) return exchange->apply(effect);
  exchange->on_no_room();
}

CallRef Instance::end_call(uint64_t id, bool is_out_of_time) {
  CallRef call = std::move(started_.extract(id).mapped());
  call->detach();
  waiting_.on_end();
  tell_outgoing(id, is_out_of_time);
  return call;
}

void Instance::tell_outgoing(uint64_t call, bool is_out_of_time) {
  for (const auto& [id, outgoing] : outgoing_) {
    if (outgoing.call == call) outgoing.exchange->on_call_end(is_out_of_time);
  }
}

void Instance::expire(Time now) {
  while (!started_.empty() && started_.begin()->second->deadline <= now) {
    const CallRef call = end_call(started_.begin()->first, true);
    call->finish(timed_out(*call, true));
    expired_.push_front({{.kind = EventKind::kExpire, .id = call->id()}, call});
  }
  for (; !outgoing_.empty() && outgoing_.begin()->second.exchange->deadline <= now;
       outgoing_.erase(outgoing_.begin())) {
    expired_.push_back({{.kind = EventKind::kAbort,
                         .id = outgoing_.begin()->first,
                         .text = "it took longer than the function's timeoutMs"}});
  }
  if (egress_) egress_->expire(now);
}

// A waiting call can be charged for an old timer, but is not to blame for it, and waits on.
void Instance::end(const Call* culprit, const Failure& failure) {
  // All first, as one may be another's callee, and stir this instance as it ends.
  for (const auto& [id, call] : started_) call->detach();
  for (const auto& [id, outgoing] : outgoing_) outgoing.exchange->detach();
  for (const auto& [id, call] : std::exchange(started_, {})) {
    waiting_.on_end();
    tell_outgoing(id, failure.code == proto::ERROR_CODE_TIMEOUT);
    call->finish(culprit == nullptr || culprit == call.get() ? failure : instance_ended());
  }
  forget_context();
  egress_.reset();
}

void Instance::forget_context() {
  outgoing_.clear();
  mailbox_.reset();
  last_outgoing_id_ = 0;
  stirred_.clear();
  expired_.clear();
  wake_at_.reset();
}

}  // namespace tfaas
