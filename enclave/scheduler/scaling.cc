// Which instances exist, and which of them have work.
#include <algorithm>

#include "enclave/scheduler/failures.h"
#include "enclave/scheduler/scheduler.h"

namespace tfaas {
namespace {

Time idle_end_of(const Slot& slot) {
  const bool is_first = slot.pool->slots.front().get() == &slot;
  return slot.pool->is_retired ? slot.last_used : slot.last_used + std::chrono::seconds(is_first ? 30 : 5);
}

Time next_alarm_of(const Pool& pool, Time now) {
  Time alarm = Time::max();
  if (pool.waiting.size() > 0) {
    alarm = pool.waiting.next_deadline();
    for (const Time time : {pool.waiting.held_until, pool.pressure.window_end()}) {
      if (time > now) alarm = std::min(alarm, time);
    }
  }
  for (const SlotRef& slot : pool.slots) {
    alarm = std::min(alarm, slot->instance.next_alarm(now));
    if (slot->is_idle()) alarm = std::min(alarm, idle_end_of(*slot));
  }
  return alarm;
}

}  // namespace

// Never closes a slot, so a slot's own exchanges may call it.
void Scheduler::plan(const PoolRef& pool, bool is_served, Time now) {
  if (!is_served && should_grow(*pool, now)) add_slot(pool, now);
  const Time alarm = next_alarm_of(*pool, now);
  // An alarm that is too early is harmless, so a stream of quick calls never touches it.
  if (!pool->alarm || alarm < (*pool->alarm)->first) set_alarm(pool, alarm);
}

// Puts a pool and its slots wherever their state says that they belong. It may drop the caller's reference.
void Scheduler::review(PoolRef pool, Time now) {  // NOLINT(performance-unnecessary-value-param)
  // First, so that a slot which is about to have work is not idle.
  const bool is_served = assign_work(*pool, now);
  for (size_t i = pool->slots.size(); i-- > 0;) {
    if (pool->slots[i]->is_idle() && idle_end_of(*pool->slots[i]) <= now) close_slot(*pool->slots[i]);
  }
  plan(pool, is_served, now);
  if (!pool->slots.empty() || pool->waiting.size() > 0 || pool->stopping_count > 0) return;

  set_alarm(pool, Time::max());
  const auto found = pools_.find(pool->function.get());
  if (found != pools_.end() && found->second == pool) pools_.erase(found);
}

// False if calls wait, and no instance is about to take them.
bool Scheduler::assign_work(Pool& pool, Time now) {
  const auto is_about_to_take = [](const SlotRef& slot) {
    return slot->state == Slot::State::kReady && !slot->instance.is_full();
  };
  bool is_served = !pool.waiting.can_start(now) || std::ranges::any_of(pool.slots, is_about_to_take);
  for (const SlotRef& slot : pool.slots) {
    if (slot->state != Slot::State::kResting) continue;
    if (slot->instance.has_own_step(now) || (!is_served && !slot->instance.is_full())) make_ready(slot);
    is_served = is_served || is_about_to_take(slot);
  }
  return is_served;
}

bool Scheduler::should_grow(Pool& pool, Time now) const {
  if (pool.slots.size() >= pool.waiting.max_instances() || pool.stopping_count > 0) return false;
  const auto is_busy = [](const SlotRef& slot) { return slot->state != Slot::State::kResting; };
  // One that only waits, as for its state, can take the calls that another's turn left behind.
  if (std::ranges::any_of(pool.slots, [&](const SlotRef& slot) { return !is_busy(slot) && !slot->instance.is_full(); }))
    return false;
  const auto busy_count = static_cast<size_t>(std::ranges::count_if(pool.slots, is_busy));
  // There is none, or all are full of calls that wait for something else.
  if (busy_count == 0) return true;
  pool.pressure.on_waiting(pool.waiting.size(), now);
  // More than the cores would only optimise the same code again, but a few long calls must leave one for the short.
  const auto is_long = [&](const Run* run) { return run->slot->pool.get() == &pool && run->is_long(now); };
  const size_t most_busy = core_count_ + std::min<size_t>(core_count_, std::ranges::count_if(runs_, is_long));
  const bool grows = pool.pressure.take_verdict(now) && busy_count < most_busy && !residents_.is_crowded();
  if (!grows) pool.pressure.on_waiting(pool.waiting.size(), now);
  return grows;
}

void Scheduler::add_slot(const PoolRef& pool, Time now) {
  const SlotRef& slot = pool->slots.emplace_back(std::make_shared<Slot>(pool, network_));
  slot->last_used = now;
  slot->instance.on_stirred = [this, &stirred = *slot] {
    const Time stirred_at = clock_.now();
    plan(stirred.pool, assign_work(*stirred.pool, stirred_at), stirred_at);
  };
  residents_.add(*slot);
  make_ready(slot);
}

void Scheduler::make_ready(const SlotRef& slot) {
  slot->state = Slot::State::kReady;
  ready_.push(slot);
}

// Its calls have been answered. A sandbox that is running is left to its thread.
void Scheduler::close_slot(Slot& slot) {
  if (slot.state == Slot::State::kRunning) {
    slot.sandbox->interrupt();
    slot.is_stopping = true;
    ++slot.pool->stopping_count;
    ++slot.pool->provider->stopping_count;
  } else if (slot.sandbox) {
    residents_.discard(slot);
  }
  slot.state = Slot::State::kClosed;
  slot.instance.close();
  residents_.remove(slot);
  const PoolRef pool = slot.pool;
  pool->slots.erase(std::ranges::find(pool->slots, &slot, &SlotRef::get));
}

// It has stopped, or a hold-back has taken over.
void Scheduler::stop_waiting_for(Slot& slot, Time now) {
  if (!std::exchange(slot.is_stopping, false)) return;
  --slot.pool->stopping_count;
  --slot.pool->provider->stopping_count;
  review(slot.pool, now);
}

void Scheduler::evict_while_crowded(Time now) {
  while (residents_.is_crowded()) {
    Slot* slot = residents_.next_to_evict(now);
    if (slot == nullptr) return;
    PoolRef pool = slot->pool;
    close_slot(*slot);
    totals_.set_instances_evicted_total(totals_.instances_evicted_total() + 1);
    review(std::move(pool), now);
  }
}

// A sandbox that is still stopping may be about to give back enough.
bool Scheduler::is_over_budget() const {
  size_t stopping_bytes = 0;
  for (const Run* run : runs_) stopping_bytes += run->is_ended() ? run->slot->sandbox->memory_bytes() : 0;
  return allowance_ && residents_.used_bytes() > residents_.budget_bytes + stopping_bytes;
}

bool Scheduler::end_instance_larger_than(size_t size_bytes) {
  Slot* slot = residents_.largest();
  if (slot == nullptr || slot->sandbox->memory_bytes() <= size_bytes) return false;
  PoolRef pool = slot->pool;
  slot->instance.end(nullptr, crowded_out());
  close_slot(*slot);
  totals_.set_memory_limits_total(totals_.memory_limits_total() + 1);
  review(std::move(pool), clock_.now());
  return true;
}

void Scheduler::set_alarm(const PoolRef& pool, Time time) {
  if (const auto old = std::exchange(pool->alarm, std::nullopt)) alarms_.erase(*old);
  if (time != Time::max()) pool->alarm = alarms_.emplace(time, pool);
}

}  // namespace tfaas
