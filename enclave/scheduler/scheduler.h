// Runs instances' events in their sandboxes, in turn and within their limits. Every method needs the
// enclave's lock, and run_turn() lets go of it whenever a sandbox works.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "enclave/engine/engine.h"
#include "enclave/scheduler/cpu_meter.h"
#include "enclave/scheduler/instance.h"

namespace tfaas {

class Scheduler {
 public:
  Scheduler(engine::Engine& engine, Network& network, Clock& clock)
      : engine_(engine), network_(network), clock_(clock) {}

  void submit(CallRef call);
  // Frees the function's sandbox once its calls have finished.
  void retire(const FunctionRef& function);

  [[nodiscard]] size_t ready_count() const { return ready_.size(); }
  void run_turn(std::unique_lock<std::mutex>& lock, const ThreadCpuClock& thread);

  // For the watchdog: fires the alarms that are due, and ends the runs that have passed a limit.
  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const { return alarms_.empty() ? Time::max() : alarms_.begin()->first; }
  // Threads that will never come back from run_turn().
  [[nodiscard]] size_t parked_count() const { return parked_count_; }

 private:
  struct Slot;
  using SlotRef = std::shared_ptr<Slot>;
  using Alarms = std::multimap<Time, SlotRef>;

  struct Slot {
    Slot(FunctionRef function, Network& network) : instance(std::move(function), network) {}

    Instance instance;
    // Null before the first turn, and during each: the thread that runs a sandbox owns it.
    std::unique_ptr<engine::Sandbox> sandbox;
    bool is_taken = false;  // Ready, or in a turn.
    bool is_retired = false;
    std::optional<Alarms::iterator> alarm;
  };

  // One event being delivered. It lives on the stack of the thread that delivers it.
  struct Run {
    const SlotRef& slot;
    engine::Sandbox& sandbox;
    Call& call;
    CpuMeter meter;
    bool is_ended = false;
  };

  bool run_step(const SlotRef& slot, engine::Sandbox& sandbox, const Instance::Step& step,
                std::unique_lock<std::mutex>& lock, const ThreadCpuClock& thread);
  void enforce_limits(Run& run, Duration cpu_used, Time now);
  void review(const SlotRef& slot, Time now);
  void set_alarm(const SlotRef& slot, std::optional<Time> time);

  engine::Engine& engine_;
  Network& network_;
  Clock& clock_;
  std::unordered_map<const Function*, SlotRef> slots_;
  std::deque<SlotRef> ready_;
  Alarms alarms_;
  std::vector<Run*> runs_;
  size_t parked_count_ = 0;
};

}  // namespace tfaas
