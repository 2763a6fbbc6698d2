#include "enclave/scheduler/scheduler.h"

#include "enclave/base/unlocked.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

using std::chrono::milliseconds;

// After this long, an instance with more to do goes to the back of the line.
constexpr milliseconds kTurnLength(1);
// How long a call's code may go on past its deadline before it costs the instance.
constexpr milliseconds kOverrun(100);

}  // namespace

void Scheduler::submit(CallRef call) {
  SlotRef& slot = slots_[call->function.get()];
  if (!slot) {
    slot = std::make_shared<Slot>(call->function, network_);
    slot->instance.on_stirred = [this, weak = std::weak_ptr(slot)] {
      if (const SlotRef stirred = weak.lock()) review(stirred, clock_.now());
    };
  }
  const Time now = clock_.now();
  slot->instance.enqueue(std::move(call), now);
  review(slot, now);
}

void Scheduler::retire(const FunctionRef& function) {
  const auto found = slots_.find(function.get());
  if (found == slots_.end()) return;
  found->second->is_retired = true;
  review(SlotRef(found->second), clock_.now());
}

// Puts a slot wherever its state says that it belongs.
void Scheduler::review(const SlotRef& slot, Time now) {
  const std::optional<Time> alarm = slot->instance.next_alarm(now);
  // An alarm that is too early is harmless, so a stream of quick calls never touches it.
  if (alarm && (!slot->alarm || *alarm < (*slot->alarm)->first)) set_alarm(slot, alarm);
  if (slot->is_taken) return;

  const bool is_finished = slot->is_retired && !slot->instance.has_calls();
  if (is_finished && !slot->sandbox) {
    set_alarm(slot, std::nullopt);
    slots_.erase(slot->instance.function().get());
  } else if (is_finished || slot->instance.has_step(now)) {
    slot->is_taken = true;
    ready_.push_back(slot);
  }
}

void Scheduler::set_alarm(const SlotRef& slot, std::optional<Time> time) {
  if (const auto old = std::exchange(slot->alarm, std::nullopt)) alarms_.erase(*old);
  if (time) slot->alarm = alarms_.emplace(*time, slot);
}

void Scheduler::run_turn(std::unique_lock<std::mutex>& lock, const ThreadCpuClock& thread) {
  const SlotRef slot = std::move(ready_.front());
  ready_.pop_front();
  std::unique_ptr<engine::Sandbox> sandbox = std::move(slot->sandbox);
  if (!sandbox) {
    const Unlocked unlocked(lock);
    sandbox = engine_.create_sandbox(slot->instance.function());
  }

  bool is_alive = true;
  Time now = clock_.now();
  for (const Time turn_end = now + kTurnLength; is_alive && now < turn_end; now = clock_.now()) {
    std::optional<Instance::Step> step = slot->instance.take_step(now);
    if (!step) break;
    is_alive = run_step(slot, *sandbox, *step, lock, thread);
  }
  // An ended sandbox's slot has moved on without this thread.
  if (is_alive) {
    if (!slot->is_retired || slot->instance.has_calls()) slot->sandbox.swap(sandbox);
    slot->is_taken = false;
    review(slot, now);
  }
  if (sandbox) {
    const Unlocked unlocked(lock);
    sandbox.reset();
  }
}

// False if the sandbox was ended.
bool Scheduler::run_step(const SlotRef& slot, engine::Sandbox& sandbox, const Instance::Step& step,
                         std::unique_lock<std::mutex>& lock, const ThreadCpuClock& thread) {
  Run run{slot, sandbox, *step.call, CpuMeter(thread, clock_.now())};
  std::vector<engine::Effect> effects;
  runs_.push_back(&run);
  {
    const Unlocked unlocked(lock);
    sandbox.deliver(step.event, effects);
  }
  std::erase(runs_, &run);

  const Time now = clock_.now();
  run.call.cpu_used += run.meter.used(now);
  enforce_limits(run, run.call.cpu_used, now);
  if (run.is_ended) return false;
  for (engine::Effect& effect : effects) slot->instance.apply(effect, now);
  return true;
}

// Callers get their answers at once, however long the engine takes to stop.
void Scheduler::enforce_limits(Run& run, Duration cpu_used, Time now) {
  if (run.is_ended) return;
  Instance& instance = run.slot->instance;
  const Function& function = *instance.function();
  if (run.sandbox.health() != engine::Health::kWell) {
    instance.fail_started(run.call, out_of_memory(function));
  } else if (cpu_used > milliseconds(function.manifest.cpu_ms())) {
    instance.fail_started(run.call, out_of_cpu(function));
  } else if (now > std::max(run.call.deadline, run.meter.began()) + kOverrun) {
    instance.fail_started(run.call, timed_out(run.call, true));
  } else {
    return;
  }
  run.is_ended = true;
  run.sandbox.interrupt();
  run.slot->is_taken = false;
  review(run.slot, now);
}

void Scheduler::supervise(Time now) {
  for (Run* run : runs_) enforce_limits(*run, run->call.cpu_used + run->meter.sample(now), now);
  parked_count_ += std::erase_if(
      runs_, [](const Run* run) { return run->is_ended && run->sandbox.health() == engine::Health::kParked; });

  while (next_alarm() <= now) {
    const SlotRef slot = alarms_.begin()->second;
    set_alarm(slot, std::nullopt);
    slot->instance.expire(now);
    review(slot, now);
  }
}

}  // namespace tfaas
