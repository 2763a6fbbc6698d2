#pragma once

#include <algorithm>
#include <cmath>

#include "enclave/platform/clock.h"

namespace tfaas {

// Recent CPU time, which halves each second. Whoever has used the least goes first.
class Usage {
 public:
  void charge(Duration cost, Time now) {
    const double seconds = std::chrono::duration<double>(now.time_since_epoch()).count();
    const double recent_ns = std::exp2(rank_ - seconds) + static_cast<double>(cost.count());
    rank_ = std::log2(std::max(recent_ns, 1.0)) + seconds;
  }

  // All decay alike, so this needs no update to stay in order: it is the logarithm of the usage, plus the time.
  [[nodiscard]] double rank() const { return rank_; }

 private:
  double rank_ = 0;
};

}  // namespace tfaas
