// The pages of large objects that have died, for the next ones. A fault for each new page costs many times what zeroing
// an old one does, and on SGX it is an exit. V8's own pool is off, as it would keep pages that are on some account.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "enclave/base/limits.h"

namespace tfaas::engine {

class RegionCache {
 public:
  using Region = std::span<char>;
  static constexpr size_t kMaxHeldBytes = 16 * kMiB;

  // The smallest that holds this much, and not twice that. Empty if there is none.
  Region take(size_t size_bytes) {
    auto best = oldest_first_.end();
    for (auto next = oldest_first_.begin(); next != oldest_first_.end(); ++next) {
      const bool fits = next->size() >= size_bytes && next->size() < 2 * size_bytes;
      if (fits && (best == oldest_first_.end() || next->size() <= best->size())) best = next;
    }
    return best == oldest_first_.end() ? Region() : remove(best);
  }

  // Returns those for which there is then no room.
  [[nodiscard]] std::vector<Region> give(Region region) {
    if (region.size() > kMaxHeldBytes / 2) return {region};
    oldest_first_.push_back(region);
    held_bytes_ += region.size();
    std::vector<Region> dropped;
    while (held_bytes_ > kMaxHeldBytes) dropped.push_back(remove(oldest_first_.begin()));
    return dropped;
  }

 private:
  Region remove(std::vector<Region>::iterator place) {
    const Region region = *place;
    oldest_first_.erase(place);
    held_bytes_ -= region.size();
    return region;
  }

  std::vector<Region> oldest_first_;
  size_t held_bytes_ = 0;
};

}  // namespace tfaas::engine
