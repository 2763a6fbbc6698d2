// Gives calls to instances, and instances to threads, fairly and within their limits. Every method needs the
// enclave's lock, and run_turn() lets go of it whenever a sandbox works.
//
// scheduler.cc has the way in for calls, scaling.cc makes and closes instances, and turns.cc runs them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "enclave/scheduler/hold_backs.h"
#include "enclave/scheduler/ready_queue.h"
#include "enclave/scheduler/residents.h"
#include "enclave/scheduler/run.h"
#include "enclave/scheduler/thread_budget.h"

namespace tfaas {

class Scheduler {
 public:
  Scheduler(engine::Engine& engine, Network& network, HostLink& host, Clock& clock, size_t core_count,
            const Capacity& capacity = {})
      : engine_(engine),
        network_(network),
        clock_(clock),
        core_count_(core_count),
        capacity_(capacity),
        hold_backs_(host) {}

  // Before the first call.
  void start(const proto::Start& start, Bytes tag_key);
  void log_to(LogSink& logs) { logs_ = &logs; }
  void serve_state_by(StateServer server) { state_server_ = std::move(server); }

  // Sets room aside for a call and its input, before any of that is read.
  Result<> admit(Call& call, const FunctionRef& function, size_t input_bytes);
  void submit(CallRef call);
  // Frees the function's instances once its calls have finished.
  void retire(const FunctionRef& function);
  // Marks each version of it that still has calls.
  void mark_deleted(const std::string& id);

  // For the workers.
  [[nodiscard]] size_t core_count() const { return core_count_; }
  [[nodiscard]] size_t max_workers() const { return threads_.workers(parked_count_); }
  [[nodiscard]] bool has_turn() const { return can_free() || ready_.can_pop(); }
  [[nodiscard]] size_t ready_count() const { return residents_.discarded_count() + ready_.size(); }
  void run_turn(std::unique_lock<std::mutex>& lock, const ThreadCpuClock& thread);

  // For the watchdog: fires the alarms that are due, and ends the runs that have passed a limit.
  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const { return alarms_.empty() ? Time::max() : alarms_.begin()->first; }
  // Threads that will never come back from run_turn().
  [[nodiscard]] size_t parked_count() const { return parked_count_; }
  // True once only a new enclave can get back what has leaked.
  [[nodiscard]] bool is_worn() const;

  // True if it is, although every idle instance has gone.
  [[nodiscard]] bool is_over_budget() const;
  // Does nothing, and says so, unless an instance holds more than this.
  bool end_instance_larger_than(size_t size_bytes);

  [[nodiscard]] Ledger& ledger() { return ledger_; }
  [[nodiscard]] size_t budget_bytes() const { return residents_.budget_bytes; }
  [[nodiscard]] bool has_calls() const;
  [[nodiscard]] proto::Stats stats() const;

  // Is given a function that has a new code cache.
  std::function<void(const FunctionRef&)> on_code_cache = [](const FunctionRef&) {};

 private:
  // Freeing cannot be paused either, so it gets half of the cores at most.
  [[nodiscard]] bool can_free() const {
    return residents_.discarded_count() > 0 && residents_.freeing_count() < (core_count_ + 1) / 2;
  }

  const PoolRef& pool_of(const FunctionRef& function);
  std::optional<Failure> refusal_by(Pool& pool, const Call& call, Time now);
  void hold_back(const PoolRef& pool, Time now);

  void plan(const PoolRef& pool, bool is_served, Time now);
  void review(PoolRef pool, Time now);
  bool assign_work(Pool& pool, Time now);
  bool should_grow(Pool& pool, Time now) const;
  void add_slot(const PoolRef& pool, Time now);
  void make_ready(const SlotRef& slot);
  void close_slot(Slot& slot);
  void stop_waiting_for(Slot& slot, Time now);
  void evict_while_crowded(Time now);
  void set_alarm(const PoolRef& pool, Time time);

  void run_step(const SlotRef& slot, Instance::Step& step, std::unique_lock<std::mutex>& lock,
                const ThreadCpuClock& thread);
  void collect_code_cache(const Slot& slot) const;
  void collect_logs(const Slot& slot);
  // False if the instance was ended meanwhile.
  bool witness_input(Slot& slot, const Instance::Step& step, std::unique_lock<std::mutex>& lock,
                     const ThreadCpuClock& thread);
  bool witness_output(Slot& slot, const engine::Effect& effect, std::unique_lock<std::mutex>& lock,
                      const ThreadCpuClock& thread);
  void enforce_limits(Run& run, Time now);
  void watch_ended(Run& run, Time now);

  Ledger ledger_;  // First, as calls book to it when they go.
  engine::Engine& engine_;
  Network& network_;
  Clock& clock_;
  const size_t core_count_;
  const Capacity capacity_;
  const ThreadBudget threads_{capacity_.threads};
  HoldBacks hold_backs_;
  LogSink* logs_ = nullptr;
  StateServer state_server_;
  Residents residents_{engine_, capacity_.address_bytes};
  std::shared_ptr<Allowance> allowance_;
  std::map<std::string, std::shared_ptr<Provider>, std::less<>> providers_;
  std::unordered_map<const Function*, PoolRef> pools_;
  ReadyQueue ready_{threads_.turns};
  std::multimap<Time, PoolRef> alarms_;
  std::vector<Run*> runs_;
  size_t parked_count_ = 0;
  bool has_endless_run_ = false;
  proto::Stats totals_;
};

}  // namespace tfaas
