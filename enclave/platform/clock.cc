#include "enclave/platform/clock.h"

#include <pthread.h>

#include <algorithm>

namespace tfaas {
namespace {

// V8 calls back from where there is no other way to reach it.
constinit thread_local ThreadCpuClock* own_cpu_clock = nullptr;

int64_t steady_ns() { return Duration(std::chrono::steady_clock::now().time_since_epoch()).count(); }

std::optional<clockid_t> find_cpu_clock() {
  clockid_t id{};
  timespec time{};
  if (pthread_getcpuclockid(pthread_self(), &id) != 0 || clock_gettime(id, &time) != 0) return std::nullopt;
  return id;
}

}  // namespace

// Follows the wall clock forwards. When that is set back, time runs on at the steady clock's pace, so
// that timers and deadlines do not stall.
Time Clock::now() {
  constexpr auto kTolerance = std::chrono::milliseconds(100);
  constexpr Time kLatest{std::chrono::milliseconds(kLatestUnixMs)};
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

ThreadCpuClock::ThreadCpuClock() : ThreadCpuClock(find_cpu_clock()) {}
ThreadCpuClock::ThreadCpuClock(std::optional<clockid_t> id) : id_(id), stopwatch_(steady_ns()) { own_cpu_clock = this; }
ThreadCpuClock::~ThreadCpuClock() { own_cpu_clock = nullptr; }

bool ThreadCpuClock::is_wall_time() { return !find_cpu_clock(); }

ThreadCpuClock::Resting::Resting() {
  if (own_cpu_clock != nullptr && !own_cpu_clock->id_) own_cpu_clock->stopwatch_ = ~own_cpu_clock->used().count();
}

ThreadCpuClock::Resting::~Resting() {
  if (own_cpu_clock != nullptr && !own_cpu_clock->id_)
    own_cpu_clock->stopwatch_ = std::max<int64_t>(steady_ns() - own_cpu_clock->used().count(), 0);
}

Duration ThreadCpuClock::used() const {
  if (!id_) {
    const int64_t stopwatch = stopwatch_;
    return Duration(stopwatch < 0 ? ~stopwatch : std::max<int64_t>(steady_ns() - stopwatch, 0));
  }
  timespec time{};
  clock_gettime(*id_, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace tfaas
