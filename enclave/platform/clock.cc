#include "enclave/platform/clock.h"

#include <pthread.h>

#include <algorithm>

namespace tfaas {

// Follows the wall clock forwards. When that is set back, time runs on at the steady clock's pace, so
// that timers and deadlines do not stall.
Time Clock::now() {
  constexpr auto kTolerance = std::chrono::milliseconds(100);
  // The host may name any time. This leaves room to add a timeout before 2262, where the count overflows.
  constexpr Time kLatest = std::chrono::sys_days(std::chrono::year(2200) / 1 / 1);
  const auto tick = std::chrono::steady_clock::now();
  Duration::rep elapsed_ns = 0;
  if (!__builtin_sub_overflow(tick.time_since_epoch().count(), last_tick_.time_since_epoch().count(), &elapsed_ns)) {
    last_ += std::clamp(Duration(elapsed_ns), Duration::zero(), kLatest - last_);
  }
  last_tick_ = tick;
  const Time wall = std::min<Time>(std::chrono::system_clock::now(), kLatest);
  if (wall > last_ + kTolerance) last_ = wall;
  return last_;
}

ThreadCpuClock::ThreadCpuClock() { pthread_getcpuclockid(pthread_self(), &id_); }

Duration ThreadCpuClock::used() const {
  timespec time{};
  clock_gettime(id_, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace tfaas
