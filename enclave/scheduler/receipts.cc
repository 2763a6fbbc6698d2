// Hashes inputs and outputs for the calls that have receipts, as part of their instances' turns.
#include "enclave/accounting/receipt.h"
#include "enclave/base/unlocked.h"
#include "enclave/scheduler/scheduler.h"

namespace tfaas {
namespace {

// Meanwhile the call can time out, and its instance can be ended.
Receipt::OffLock on_account_of(Call& call, Slot& slot, Clock& clock, std::unique_lock<std::mutex>& lock,
                               const ThreadCpuClock& thread) {
  return [&](const std::function<void()>& work) {
    const CpuMeter meter(thread, clock.now());
    {
      const Unlocked unlocked(lock);
      work();
    }
    const Time now = clock.now();
    const Duration used = meter.used(now);
    slot.pool->charge(used, now);
    call.bill.charge(used, slot.sandbox->memory_bytes());
    call.cpu_used += used;
  };
}

}  // namespace

bool Scheduler::witness_input(Slot& slot, const Instance::Step& step, std::unique_lock<std::mutex>& lock,
                              const ThreadCpuClock& thread) {
  Call& call = *step.call;
  slot.has_had_receipts = true;
  call.receipt->witness(call, step.event, slot.pool->allowance, on_account_of(call, slot, clock_, lock, thread));
  return slot.state != Slot::State::kClosed;
}

bool Scheduler::witness_output(Slot& slot, const engine::Effect& effect, std::unique_lock<std::mutex>& lock,
                               const ThreadCpuClock& thread) {
  if (const CallRef call = slot.instance.find_call(effect.id); call && call->receipt)
    call->receipt->witness(*call, effect, on_account_of(*call, slot, clock_, lock, thread));
  return slot.state != Slot::State::kClosed;
}

}  // namespace tfaas
