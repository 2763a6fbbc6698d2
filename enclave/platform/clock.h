#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>

namespace tfaas {

// 2026-12-01T00:00:00Z. This code did not exist before, so no honest clock reads earlier.
inline constexpr int64_t kReleaseUnixS = 1'796'083'200;
// 2200-01-01. The host may name any time, and this leaves room to add a timeout before 2262, where Time overflows.
inline constexpr int64_t kLatestUnixMs = 7'258'118'400'000;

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
//
// Gramine keeps no such time. There this counts all of the time in which the thread is not Resting.
class ThreadCpuClock {
 public:
  // For as long as this thread waits on purpose, in the middle of work that is metered.
  class Resting {
   public:
    Resting();
    Resting(const Resting&) = delete;
    Resting& operator=(const Resting&) = delete;
    ~Resting();
  };

  ThreadCpuClock();
  // Without an `id`, it does as under Gramine.
  explicit ThreadCpuClock(std::optional<clockid_t> id);
  ThreadCpuClock(const ThreadCpuClock&) = delete;
  ThreadCpuClock& operator=(const ThreadCpuClock&) = delete;
  ~ThreadCpuClock();

  [[nodiscard]] Duration used() const;
  // True under Gramine.
  static bool is_wall_time();

 private:
  std::optional<clockid_t> id_;
  // One word, so that no reader sees half of a change: when it would have begun had it never rested, or, while it
  // rests, the complement of what it has used. In nanoseconds.
  std::atomic<int64_t> stopwatch_;
};

}  // namespace tfaas
