// Preloaded into the enclave, where it stands for a kernel that lies about the time.
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "test/hostile-host/clock_offsets.h"

namespace {

using tfaas::hostile::ClockOffsets;

// Set as the library loads, which is before the enclave gives up its system calls.
auto* const offsets = static_cast<ClockOffsets*>(tfaas::hostile::map_clock_offsets(tfaas::hostile::kClockOffsetsFd));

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

#pragma GCC visibility pop
