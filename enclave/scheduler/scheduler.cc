#include "enclave/scheduler/scheduler.h"

#include <algorithm>

#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

constexpr size_t kLeastBudgetBytes = 256 * kMiB;
constexpr size_t kMaxWaitingBytesPerFunction = 256 * kMiB;
// A call's own records, and those that its connection keeps for it.
constexpr size_t kCallBytes = 2 * kKiB;
// A call waits out a hold that is shorter than this, and than half of its own time.
constexpr std::chrono::seconds kLongestWaitForHold(5);
// The function's own timeout passes on the clock that its events show.
constexpr std::chrono::minutes kSteeredTimeout(15);

size_t head_bytes_of(const Call& call) {
  if (!call.request) return 0;
  size_t size_bytes = call.request->target.size();
  for (const auto& header : call.request->headers)
    size_bytes += sizeof header + header.first.size() + header.second.size();
  return size_bytes;
}

}  // namespace

void Scheduler::start(const proto::Start& start, Bytes tag_key) {
  residents_.budget_bytes = std::clamp(start.memory_mb() * kMiB, kLeastBudgetBytes, capacity_.memory_bytes);
  // The least with which one input of the largest size gets in.
  allowance_ = std::make_shared<Allowance>(std::max(residents_.budget_bytes / 4, 4 * kMaxValueBytes));
  hold_backs_.restore(start, std::move(tag_key), clock_.now());
}

Result<> Scheduler::admit(Call& call, const FunctionRef& function, size_t input_bytes) {
  const PoolRef& pool = pool_of(function);
  totals_.set_calls_total(totals_.calls_total() + 1);
  const Time now = clock_.now();
  call.bill.open(ledger_, function, now);
  std::optional<Failure> refusal = refusal_by(*pool, call, now);
  if (!refusal && !call.reserve(pool->allowance, kCallBytes + head_bytes_of(call), input_bytes)) {
    totals_.set_overloaded_total(totals_.overloaded_total() + 1);
    refusal = overloaded();
  }
  return refusal ? Result<>(std::move(*refusal)) : Ok{};
}

void Scheduler::submit(CallRef call) {
  const PoolRef& pool = pool_of(call->function);
  const Time now = clock_.now();
  // Again, as its input may have been long on the way.
  if (const std::optional<Failure> refusal = refusal_by(*pool, *call, now)) return call->finish(*refusal);
  call->deadline = now + (call->is_steered ? kSteeredTimeout : timeout_of(*pool->function));
  call->logs = logs_;
  pool->waiting.push(std::move(call));
  pool->pressure.on_request();
  review(pool, now);
}

std::optional<Failure> Scheduler::refusal_by(Pool& pool, const Call& call, Time now) {
  const Duration hold = pool.waiting.held_until - now;
  if (hold > std::min<Duration>(kLongestWaitForHold, timeout_of(*pool.function) / 2))
    return held_back(hold, pool.is_suspended);
  if (!pool.waiting.is_full(call.depth)) return std::nullopt;
  totals_.set_overloaded_total(totals_.overloaded_total() + 1);
  return overloaded();
}

const PoolRef& Scheduler::pool_of(const FunctionRef& function) {
  PoolRef& pool = pools_[function.get()];
  if (pool) return pool;
  std::shared_ptr<Provider>& provider = providers_[function->id.substr(0, function->id.find('/'))];
  if (!provider) provider = std::make_shared<Provider>(std::make_shared<Allowance>(SIZE_MAX, allowance_));
  pool = std::make_shared<Pool>(function, hold_backs_.tag_of(*function), provider,
                                std::make_shared<Allowance>(kMaxWaitingBytesPerFunction, provider->allowance));
  if (function->manifest.fresh_context()) pool->waiting.calls_per_instance = 1;
  const HoldBacks::Hold hold = hold_backs_.find(pool->tag);
  pool->waiting.held_until = hold.until;
  pool->is_suspended = hold.is_suspended;
  // It goes again unless a call comes.
  set_alarm(pool, clock_.now() + std::chrono::seconds(1));
  return pool;
}

void Scheduler::retire(const FunctionRef& function) {
  const auto found = pools_.find(function.get());
  if (found == pools_.end()) return;
  found->second->is_retired = true;
  review(found->second, clock_.now());
}

void Scheduler::mark_deleted(const std::string& id) {
  for (const auto& [function, pool] : pools_) function->is_deleted |= function->id == id;
}

void Scheduler::hold_back(const PoolRef& struck, Time now) {
  const HoldBacks::Hold hold = hold_backs_.strike(struck->tag, now);
  // By now the function may have been unloaded, and loaded again.
  std::vector<PoolRef> held;
  for (const auto& [function, pool] : pools_) {
    if (pool->tag == struck->tag) held.push_back(pool);
  }
  for (const PoolRef& pool : held) {
    pool->waiting.held_until = hold.until;
    pool->is_suspended = hold.is_suspended;
    if (hold.until - now > kLongestWaitForHold) pool->waiting.fail_all(held_back(hold.until - now, false));
    review(pool, now);
  }
}

bool Scheduler::is_worn() const {
  const size_t leaked_threads = parked_count_ + std::ranges::count_if(runs_, &Run::is_stuck);
  return has_endless_run_ || leaked_threads >= threads_.leaks ||
         engine_.leaked_bytes() > std::min(residents_.budget_bytes / 4, 1024 * kMiB);
}

bool Scheduler::has_calls() const {
  return std::ranges::any_of(pools_, [](const auto& entry) { return entry.second->waiting.size() > 0; }) ||
         std::ranges::any_of(residents_.slots(), [](const Slot* slot) { return slot->instance.has_calls(); });
}

proto::Stats Scheduler::stats() const {
  proto::Stats stats = totals_;
  for (const auto& [function, pool] : pools_) stats.set_waiting_calls(stats.waiting_calls() + pool->waiting.size());
  for (const Slot* slot : residents_.slots())
    stats.set_running_calls(stats.running_calls() + slot->instance.call_count());
  stats.set_instances(residents_.slots().size());
  stats.set_memory_bytes(residents_.used_bytes());
  stats.set_memory_budget_bytes(residents_.budget_bytes);
  stats.set_leaked_bytes(engine_.leaked_bytes());
  stats.set_leaked_threads(parked_count_ + std::ranges::count_if(runs_, &Run::is_stuck));
  stats.set_held_back_functions(hold_backs_.count(clock_.now()));
  return stats;
}

}  // namespace tfaas
