#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

namespace tfaas {

// 2026-12-01T00:00:00Z. This code did not exist before, so no honest clock reads earlier.
inline constexpr int64_t kReleaseUnixS = 1'796'083'200;

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<Duration>;

// The host's word on the time, made to never go back within a run. Used under the enclave's lock.
class Clock {
 public:
  Time now();

 private:
  Time last_{std::chrono::seconds(kReleaseUnixS)};
  std::chrono::steady_clock::time_point last_tick_ = std::chrono::steady_clock::now();
};

inline int64_t to_unix_ms(Time time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

// The CPU time of the thread that made this object. Any thread may read it, at the cost of a system call.
class ThreadCpuClock {
 public:
  ThreadCpuClock();
  [[nodiscard]] Duration used() const;

 private:
  clockid_t id_{};
};

}  // namespace tfaas
