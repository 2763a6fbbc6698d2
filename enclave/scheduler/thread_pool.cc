#include "enclave/scheduler/thread_pool.h"

#include <algorithm>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "enclave/base/unlocked.h"
#include "enclave/platform/crash_note.h"
#include "enclave/platform/doorbell.h"

namespace tfaas {
namespace {

using std::chrono::milliseconds;

// How long the ring may go undrained while a worker runs JavaScript.
constexpr milliseconds kPatience(1);

}  // namespace

void ThreadPool::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    const Time now = clock_.now();
    scheduler_.supervise(now);
    frontend_.supervise(now);
    frontend_.flush();

    const bool is_running = busy_count_ > scheduler_.parked_count();
    const bool is_attended = is_summoning_ || (is_running && now - last_drain_ < kPatience);
    const bool needs_worker = !is_attended && (!is_listening_ || can_run(now));
    if (needs_worker) summon_worker();

    const bool keeps_ticking = std::exchange(has_run_since_tick_, false) || is_running;
    // A tick costs several system calls, so they grow rarer while they find only quick turns.
    const auto slow_count = static_cast<size_t>(std::ranges::count_if(workers_, [&](const Worker& worker) {
      return worker.busy_since && now - *worker.busy_since >= kShortestTick;
    }));
    const bool is_calm = keeps_ticking && !needs_worker && slow_count <= scheduler_.parked_count();
    tick_ = is_calm ? std::min(tick_ + kShortestTick / 2, kLongTurn) : kShortestTick;
    watchdog_wakes_at_ = std::min(
        {scheduler_.next_alarm(), frontend_.next_alarm(), now + (keeps_ticking ? tick_ : std::chrono::hours(1))});
    watchdog_.wait_for(lock, watchdog_wakes_at_ - now);
  }
}

void ThreadPool::summon_worker() {
  if (idle_count_ > 0) {
    is_summoning_ = true;
    idle_workers_.notify_one();
  } else if (workers_.size() < scheduler_.max_workers()) {
    try {
      std::thread(&ThreadPool::work, this, std::ref(workers_.emplace_back())).detach();
      is_summoning_ = true;
    } catch (const std::system_error&) {
      // Calls wait for a worker that exists.
      workers_.pop_back();
      if (workers_.empty()) throw;
    }
  }
}

void ThreadPool::work(Worker& self) {
  const ThreadCpuClock thread;
  reserve_crash_stack();
  std::unique_lock lock(mutex_);
  while (true) {
    is_summoning_ = false;
    last_drain_ = clock_.now();
    frontend_.drain();
    run_ready(self, thread, lock);
    frontend_.flush();
    wake_watchdog_by(std::min(scheduler_.next_alarm(), frontend_.next_alarm()));
    if (!can_run(clock_.now())) rest(lock);
  }
}

// Only what is ready now, so that the ring gets its turn too.
void ThreadPool::run_ready(Worker& self, const ThreadCpuClock& thread, std::unique_lock<std::mutex>& lock) {
  for (size_t count = scheduler_.ready_count(); count > 0; --count) {
    const Time now = clock_.now();
    if (!can_run(now)) return;
    has_run_since_tick_ = true;
    wake_watchdog_by(now + tick_);
    self.busy_since = now;
    ++busy_count_;
    scheduler_.run_turn(lock, thread);
    --busy_count_;
    self.busy_since.reset();
  }
}

void ThreadPool::rest(std::unique_lock<std::mutex>& lock) {
  if (is_listening_) {
    ++idle_count_;
    idle_workers_.wait(lock);
    --idle_count_;
    return;
  }
  const bool may_sleep = frontend_.prepare_to_sleep();
  is_listening_ = true;
  {
    // Also when there is more to drain, or a busy host could keep the watchdog from the lock.
    const Unlocked unlocked(lock);
    if (may_sleep && !wait_for_doorbell()) std::_Exit(EXIT_SUCCESS);
  }
  is_listening_ = false;
}

bool ThreadPool::can_run(Time now) const {
  // One worker is always left for the ring.
  if (!scheduler_.has_turn() || busy_count_ + 1 >= scheduler_.max_workers()) return false;
  const auto is_in_short_turn = [&](const Worker& worker) {
    return worker.busy_since && now - *worker.busy_since < kLongTurn;
  };
  const size_t core_count = scheduler_.core_count();
  return busy_count_ < core_count ||
         static_cast<size_t>(std::ranges::count_if(workers_, is_in_short_turn)) < core_count;
}

void ThreadPool::wake_watchdog_by(Time time) {
  if (time >= watchdog_wakes_at_) return;
  watchdog_wakes_at_ = time;
  watchdog_.notify_one();
}

}  // namespace tfaas
