#include "enclave/platform/clock.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

namespace tfaas {

// Follows the wall clock forwards. When that is set back, time runs on at the steady clock's pace, so
// that timers and deadlines do not stall.
Time Clock::now() {
  constexpr auto kTolerance = std::chrono::milliseconds(100);
  const auto tick = std::chrono::steady_clock::now();
  last_ += std::max<Duration>(tick - std::exchange(last_tick_, tick), Duration::zero());
  const Time wall = std::chrono::system_clock::now();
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
