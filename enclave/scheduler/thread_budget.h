#pragma once

#include <algorithm>
#include <cstddef>

namespace tfaas {

// Shares out the threads that the platform allows. The watchdog and the engine have one each, and the rest are workers.
struct ThreadBudget {
  // One for the ring, and one to free sandboxes.
  static constexpr size_t kSpareWorkers = 2;

  explicit ThreadBudget(size_t threads)
      : all_workers(threads - 2),
        leaks(std::min<size_t>(32, all_workers / 4)),
        turns(std::min<size_t>(128, all_workers - leaks - kSpareWorkers)) {}

  // A parked thread is made up for, while there are any left.
  [[nodiscard]] size_t workers(size_t parked_count) const {
    return std::min(turns + kSpareWorkers + parked_count, all_workers);
  }

  size_t all_workers;
  size_t leaks;  // With this many parked or stuck, the enclave is worn.
  size_t turns;
};

}  // namespace tfaas
