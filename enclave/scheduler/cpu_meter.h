#pragma once

#include <algorithm>

#include "enclave/platform/clock.h"

namespace tfaas {

// A turn that lasts longer no longer keeps short ones from the cores, and may be paused.
inline constexpr std::chrono::milliseconds kLongTurn(5);

// The CPU time of one piece of work, which begins on the thread that makes this. Reading a thread's CPU clock is a
// system call, so a thread does that once a millisecond at most, and the quickest work is charged its wall time.
// Any longer work must not be: it may only have waited for a core, and being charged would make it wait more.
class CpuMeter {
 public:
  CpuMeter(const ThreadCpuClock& thread, Time now) : thread_(thread), began_(now) {
    thread_local Time read_at;
    thread_local Duration reading;
    if (now - read_at > std::chrono::milliseconds(1)) {
      read_at = now;
      reading = thread.used();
    }
    used_before_ = reading;
  }

  [[nodiscard]] Duration used(Time now) const {
    const Duration wall = now - began_;
    return wall < std::chrono::microseconds(200) ? wall : std::clamp(thread_.used() - used_before_, Duration(), wall);
  }

  [[nodiscard]] Time began() const { return began_; }

 private:
  const ThreadCpuClock& thread_;
  Time began_;
  Duration used_before_{};
};

}  // namespace tfaas
