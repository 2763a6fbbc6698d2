#pragma once

#include <span>

#include "enclave/scheduler/cpu_meter.h"
#include "enclave/scheduler/pool.h"

namespace tfaas {

// One event being delivered. It lives on the stack of the thread that delivers it.
struct Run {
  [[nodiscard]] bool is_ended() const { return slot->state == Slot::State::kClosed; }
  [[nodiscard]] bool is_long(Time now) const { return now - meter.began() >= kLongTurn; }
  // The limit that it has passed, if any.
  [[nodiscard]] std::optional<Failure> breach(Time now) const;

  const SlotRef& slot;
  Call& call;
  CpuMeter meter;
  Duration cpu_used{};  // When it was last looked at.
  Duration cpu_charged{};
  Time progressed_at = meter.began();
  bool is_paused = false;

  // For one that was ended, and has yet to stop.
  std::optional<Duration> cpu_used_at_end;
  bool is_stuck = false;
};

// Lets as many long runs go on as there are cores, those of the lightest providers and functions, and pauses the rest.
// So threads are shared fairly, and not as the system would: in proportion to how many each has.
void share_cores(std::span<Run* const> runs, size_t core_count, Time now);

}  // namespace tfaas
