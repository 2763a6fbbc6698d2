#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "enclave/base/bytes.h"

namespace tfaas {

struct Site;
using SiteRef = std::shared_ptr<const Site>;

// The sites that were used last. It also remembers, as null, that a name has none.
class SiteCache {
 public:
  static constexpr size_t kMaxSites = 256;

  std::optional<SiteRef> find(const Bytes& key) {
    const auto found = kept_.find(key);
    if (found == kept_.end()) return std::nullopt;
    found->second.last_use = ++use_count_;
    return found->second.site;
  }

  // `origin` tells what it was made from.
  void add(const Bytes& key, SiteRef site, Bytes origin) {
    kept_[key] = {std::move(site), std::move(origin), ++use_count_};
    if (kept_.size() <= kMaxSites) return;
    kept_.erase(std::ranges::min_element(kept_, {}, [](const auto& entry) { return entry.second.last_use; }));
  }

  void forget(const Bytes& key) { kept_.erase(key); }
  void forget_unless(const Bytes& key, const std::optional<Bytes>& origin) {
    if (kept_.contains(key) && kept_.at(key).origin != origin) forget(key);
  }

  [[nodiscard]] std::vector<Bytes> keys() const {
    std::vector<Bytes> keys;
    keys.reserve(kept_.size());
    for (const auto& entry : kept_) keys.push_back(entry.first);
    return keys;
  }

 private:
  struct Kept {
    SiteRef site;
    Bytes origin;
    uint64_t last_use = 0;
  };

  std::map<Bytes, Kept> kept_;
  uint64_t use_count_ = 0;
};

}  // namespace tfaas
