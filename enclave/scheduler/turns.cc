// Runs instances' events in their sandboxes, and watches them while they do.
#include <algorithm>

#include "enclave/base/unlocked.h"
#include "enclave/platform/crash_note.h"
#include "enclave/scheduler/failures.h"
#include "enclave/scheduler/scheduler.h"

namespace tfaas {
namespace {

// After this long, an instance with more to do goes back in line.
constexpr std::chrono::milliseconds kTurnLength(1);
// Of CPU time, after a run was told to stop.
constexpr std::chrono::milliseconds kStuckAfter(500);
constexpr std::chrono::seconds kEndlessAfter(5);
// A run that uses no CPU for this long is waiting for a lock that a parked thread holds.
constexpr std::chrono::seconds kBlockedAfter(3);

}  // namespace

void Scheduler::run_turn(std::unique_lock<std::mutex>& lock, const ThreadCpuClock& thread) {
  if (can_free()) {
    if (const PoolRef leaker = residents_.free_one(lock)) hold_back(leaker, clock_.now());
    return;
  }
  const SlotRef slot = ready_.pop();
  Pool& pool = *slot->pool;
  if (slot->state == Slot::State::kClosed) return ready_.end_turn(*slot);
  slot->state = Slot::State::kRunning;
  Time now = clock_.now();
  // Another instance may take the calls that this one will not get to.
  if (pool.slots.size() > 1 && pool.waiting.size() > 1) assign_work(pool, now);

  if (!slot->sandbox) {
    evict_while_crowded(now);
    const size_t limit_bytes = std::min(pool.function->manifest.memory_mb() * kMiB, residents_.budget_bytes / 2);
    const CpuMeter meter(thread, now);
    std::unique_ptr<engine::Sandbox> sandbox;
    {
      const Unlocked unlocked(lock);
      sandbox = engine_.create_sandbox(pool.function, limit_bytes);
    }
    slot->sandbox = std::move(sandbox);
    slot->sandbox->use_code_cache(pool.function->code_cache);
    totals_.set_instances_started_total(totals_.instances_started_total() + 1);
    now = clock_.now();
    pool.charge(meter.used(now), now);
  }

  for (const Time end = now + kTurnLength; slot->state == Slot::State::kRunning && now < end; now = clock_.now()) {
    std::optional<Instance::Step> step = slot->instance.take_step(now);
    if (!step) break;
    run_step(slot, *step, lock, thread);
  }
  ready_.end_turn(*slot);
  if (slot->state == Slot::State::kClosed) {
    residents_.discard(*slot);
    return stop_waiting_for(*slot, now);
  }
  collect_code_cache(*slot);

  // One thread both reads calls and runs them, so the calls that a turn leaves behind are the ones that waited.
  if (pool.waiting.can_start(now) && should_grow(pool, now)) add_slot(slot->pool, now);
  slot->state = Slot::State::kResting;
  slot->last_used = now;
  residents_.touch(*slot);
  review(slot->pool, now);
}

void Scheduler::run_step(const SlotRef& slot, Instance::Step& step, std::unique_lock<std::mutex>& lock,
                         const ThreadCpuClock& thread) {
  if (step.call->receipt && !witness_input(*slot, step, lock, thread)) return;
  Witness* const witness = step.call->witness.get();
  if (witness != nullptr) witness->before(step.event);
  Run run{slot, *step.call, CpuMeter(thread, clock_.now())};
  std::vector<engine::Effect> effects;
  runs_.push_back(&run);
  {
    const Unlocked unlocked(lock);
    const Suspect suspect(slot->pool->tag);
    slot->sandbox->deliver(step.event, effects);
  }
  std::erase(runs_, &run);

  const Time now = clock_.now();
  run.cpu_used = run.meter.used(now);
  enforce_limits(run, now);
  if (run.is_ended()) return;
  run.call.cpu_used += run.cpu_used;
  if (witness != nullptr) witness->after(effects);
  for (auto next = effects.begin(); next != effects.end();) {
    const auto effect = next++;
    if (effect->kind == engine::EffectKind::kState) {
      while (next != effects.end() && next->kind == effect->kind && next->id == effect->id) ++next;
      if (state_server_) slot->instance.use_state(state_server_, {effect, next}, step.call);
      continue;
    }
    if (slot->has_had_receipts && !witness_output(*slot, *effect, lock, thread)) return;
    slot->instance.apply(*effect, step.call, now);
  }
}

// Instances that start together each make one, and the first will do.
void Scheduler::collect_code_cache(const Slot& slot) const {
  CodeCache made = slot.sandbox->take_code_cache();
  if (!made || std::exchange(slot.pool->has_made_code_cache, true)) return;
  slot.pool->function->code_cache = std::move(made);
  on_code_cache(slot.pool->function);
}

void Scheduler::collect_logs(const Slot& slot) {
  for (engine::Effect& effect : slot.sandbox->take_logs()) {
    // The API keeps to these rules, so only a forged effect is dropped here.
    const bool has_level = effect.number >= 0 && effect.number <= double{proto::LogLevel_MAX};
    const bool has_plain_id = effect.text.size() <= 64 && from_hex(effect.text);
    if (logs_ == nullptr || !has_level || !has_plain_id || effect.data.size() > kMaxHeaderBytes) continue;
    proto::LogEntry entry;
    entry.set_level(static_cast<proto::LogLevel>(static_cast<int>(effect.number)));
    entry.set_request_id(std::move(effect.text));
    entry.set_message(std::move(effect.data));
    logs_->add(*slot.pool->function, std::move(entry));
  }
}

// Callers get their answers at once, however long the engine takes to stop.
void Scheduler::enforce_limits(Run& run, Time now) {
  // First, so that what a call logged comes before its result.
  collect_logs(*run.slot);
  const Duration uncharged = run.cpu_used - std::exchange(run.cpu_charged, run.cpu_used);
  run.slot->pool->charge(uncharged, now);
  run.call.bill.charge(uncharged, run.slot->sandbox->memory_bytes());
  const std::optional<Failure> breach = run.is_ended() ? std::nullopt : run.breach(now);
  if (!breach) return;
  if (breach->code == proto::ERROR_CODE_CPU_LIMIT) totals_.set_cpu_limits_total(totals_.cpu_limits_total() + 1);
  if (breach->code == proto::ERROR_CODE_MEMORY_LIMIT)
    totals_.set_memory_limits_total(totals_.memory_limits_total() + 1);
  run.slot->instance.end(&run.call, *breach);
  close_slot(*run.slot);
  review(run.slot->pool, now);
}

void Scheduler::watch_ended(Run& run, Time now) {
  if (!run.cpu_used_at_end) run.cpu_used_at_end = run.cpu_used;
  const Duration overrun = run.cpu_used - *run.cpu_used_at_end;
  has_endless_run_ = has_endless_run_ || overrun > kEndlessAfter;
  if (overrun <= kStuckAfter || std::exchange(run.is_stuck, true)) return;
  hold_back(run.slot->pool, now);
  stop_waiting_for(*run.slot, now);
}

void Scheduler::supervise(Time now) {
  std::erase_if(runs_, [&](Run* run) {
    const bool is_parked = run->slot->sandbox->health() == engine::Health::kParked;
    // First, so that no waiting call starts before the hold does.
    if (is_parked && !run->is_stuck) hold_back(run->slot->pool, now);
    const Duration used_before = std::exchange(run->cpu_used, run->meter.used(now));
    if (run->cpu_used != used_before || run->is_paused) run->progressed_at = now;
    has_endless_run_ = has_endless_run_ || (parked_count_ > 0 && now - run->progressed_at > kBlockedAfter);
    enforce_limits(*run, now);
    if (run->is_ended() && !is_parked) watch_ended(*run, now);
    if (is_parked) {
      ready_.end_turn(*run->slot);
      ++parked_count_;
      stop_waiting_for(*run->slot, now);
    }
    return is_parked;
  });
  share_cores(runs_, core_count_, now);

  while (next_alarm() <= now) {
    const PoolRef pool = alarms_.begin()->second;
    set_alarm(pool, Time::max());
    pool->waiting.expire(now);
    for (const SlotRef& slot : std::vector(pool->slots)) slot->instance.expire(now);
    review(pool, now);
  }
  evict_while_crowded(now);
  // Only now and then, so that a provider does not lose its recent usage by letting its pools close.
  if (providers_.size() > 2 * pools_.size() + 64)
    std::erase_if(providers_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

}  // namespace tfaas
