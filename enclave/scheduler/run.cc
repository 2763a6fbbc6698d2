#include "enclave/scheduler/run.h"

#include <algorithm>

#include "enclave/scheduler/failures.h"

namespace tfaas {

std::optional<Failure> Run::breach(Time now) const {
  // How long a call's code may go on past its deadline before it costs the instance.
  constexpr std::chrono::milliseconds kOverrun(100);
  const Function& function = *slot->pool->function;
  if (slot->sandbox->health() != engine::Health::kWell) return out_of_memory(function);
  if (call.cpu_used + cpu_used > std::chrono::milliseconds(function.manifest.cpu_ms())) return out_of_cpu(function);
  if (now > std::max(call.deadline, meter.began()) + kOverrun) return timed_out(call, true);
  return std::nullopt;
}

void share_cores(std::span<Run* const> runs, size_t core_count, Time now) {
  std::vector<Run*> contenders;
  for (Run* run : runs) {
    if (run->is_ended()) {
      // One that was told to stop cannot be paused.
      if (core_count > 1) --core_count;
      run->is_paused = false;
    } else if (run->is_long(now)) {
      contenders.push_back(run);
    } else {
      run->slot->sandbox->supervise(false);
    }
  }
  std::ranges::sort(contenders, {}, [](const Run* run) {
    const Pool& pool = *run->slot->pool;
    // About 4% more usage, or equals would swap places at every tick.
    const double head_start = run->is_paused ? 0 : 0.05;
    return std::tuple(pool.provider->usage.rank() - head_start, pool.usage.rank(), run->meter.began());
  });
  for (size_t i = 0; i < contenders.size(); ++i) {
    contenders[i]->is_paused = i >= core_count;
    contenders[i]->slot->sandbox->supervise(contenders[i]->is_paused);
  }
}

}  // namespace tfaas
