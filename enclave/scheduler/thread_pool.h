// The enclave's threads, and the lock under which all of its code but a sandbox's runs.
//
// Workers are all alike: one drains the ring, runs what became ready, and flushes the replies, so a call
// never changes threads. It wakes no other worker, as most calls end sooner than that would take. The
// watchdog does, when it finds the ring unattended. It ticks only while JavaScript runs.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

#include "enclave/scheduler/scheduler.h"

namespace tfaas {

// Everything between the host's ring and the scheduler. Called under the lock.
class Frontend {
 public:
  virtual ~Frontend() = default;
  virtual void drain() = 0;
  virtual void flush() = 0;
  // True if there is nothing to do, and the doorbell will ring when there is.
  virtual bool prepare_to_sleep() = 0;
  // For the watchdog, which calls supervise() no later than next_alarm().
  virtual void supervise(Time now) = 0;
  [[nodiscard]] virtual Time next_alarm() const = 0;
};

class ThreadPool {
 public:
  ThreadPool(Frontend& frontend, Scheduler& scheduler, Clock& clock)
      : frontend_(frontend), scheduler_(scheduler), clock_(clock) {}

  // The calling thread becomes the watchdog. The process exits when the host has gone.
  [[noreturn]] void run();

 private:
  static constexpr std::chrono::milliseconds kShortestTick{2};

  struct Worker {
    std::optional<Time> busy_since;
  };

  [[noreturn]] void work(Worker& self);
  void run_ready(Worker& self, const ThreadCpuClock& thread, std::unique_lock<std::mutex>& lock);
  void rest(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool can_run(Time now) const;
  void wake_watchdog_by(Time time);
  void summon_worker();

  Frontend& frontend_;
  Scheduler& scheduler_;
  Clock& clock_;

  std::mutex mutex_;
  std::list<Worker> workers_;
  size_t busy_count_ = 0;
  size_t idle_count_ = 0;
  bool is_listening_ = false;  // A worker waits for the doorbell.
  bool is_summoning_ = false;
  bool has_run_since_tick_ = false;
  std::chrono::milliseconds tick_ = kShortestTick;
  Time last_drain_;
  Time watchdog_wakes_at_;
  std::condition_variable idle_workers_;
  std::condition_variable watchdog_;
};

}  // namespace tfaas
