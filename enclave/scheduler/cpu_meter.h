#pragma once

#include <optional>

#include "enclave/platform/clock.h"

namespace tfaas {

// A turn that lasts longer no longer keeps short ones from the cores, and may be paused.
inline constexpr std::chrono::milliseconds kLongTurn(5);

// The CPU time of one run of JavaScript. Reading a thread's CPU clock is a system call, so a short run
// is charged its wall time, and only a run that the watchdog has seen is charged by that clock from then on.
class CpuMeter {
 public:
  CpuMeter(const ThreadCpuClock& thread, Time now) : thread_(thread), began_(now) {}

  Duration sample(Time now) {
    if (!offset_) offset_ = (now - began_) - thread_.used();
    return used(now);
  }

  [[nodiscard]] Duration used(Time now) const { return offset_ ? *offset_ + thread_.used() : now - began_; }

  [[nodiscard]] Time began() const { return began_; }

 private:
  const ThreadCpuClock& thread_;
  Time began_;
  std::optional<Duration> offset_;
};

}  // namespace tfaas
