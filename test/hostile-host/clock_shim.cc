// Preloaded into the enclave, where it stands for a kernel that lies about the time.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <utility>

#include "test/hostile-host/clock_offsets.h"

namespace {

using tfaas::hostile::ClockOffsets;

// Set as the library loads, which is before the enclave gives up its system calls.
auto* const offsets = static_cast<ClockOffsets*>(tfaas::hostile::map_clock_offsets(tfaas::hostile::kClockOffsetsFd));

// No machine has been up for so long, so a later deadline is by the wall clock.
constexpr time_t kLeastWallS = 1'000'000'000;
constexpr long kSliceNs = 50'000'000;
constexpr long kSecondNs = 1'000'000'000;

}  // namespace

#pragma GCC visibility push(default)

extern "C" int clock_gettime(clockid_t clock, timespec* now) noexcept {
  const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  // Another library's start-up code may come first.
  if (offsets == nullptr) return status;
  if (clock == CLOCK_REALTIME) now->tv_sec += offsets->wall_s;
  if (clock == CLOCK_MONOTONIC) now->tv_sec += offsets->steady_s;
  ++offsets->read_count;
  return status;
}

extern "C" int gettimeofday(timeval* now, struct timezone* /*zone*/) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  *now = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

extern "C" time_t time(time_t* now) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  if (now != nullptr) *now = exact.tv_sec;
  return exact.tv_sec;
}

// A kernel ends such a wait when its own wall clock gets there, also by a jump. So this wakes now and then, as any may.
extern "C" int pthread_cond_timedwait(pthread_cond_t* cond, pthread_mutex_t* mutex, const timespec* abstime) {
  static auto* const wait =
      reinterpret_cast<decltype(&pthread_cond_timedwait)>(dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2"));
  if (offsets == nullptr || abstime->tv_sec < kLeastWallS) return wait(cond, mutex, abstime);
  timespec due = *abstime;
  if (__builtin_sub_overflow(due.tv_sec, offsets->wall_s.load(), &due.tv_sec)) return wait(cond, mutex, abstime);
  timespec soon{};
  syscall(SYS_clock_gettime, CLOCK_REALTIME, &soon);
  soon = {soon.tv_sec + ((soon.tv_nsec + kSliceNs) / kSecondNs), (soon.tv_nsec + kSliceNs) % kSecondNs};
  if (std::pair(due.tv_sec, due.tv_nsec) < std::pair(soon.tv_sec, soon.tv_nsec)) return wait(cond, mutex, &due);
  const int status = wait(cond, mutex, &soon);
  return status == ETIMEDOUT ? 0 : status;
}

#pragma GCC visibility pop
