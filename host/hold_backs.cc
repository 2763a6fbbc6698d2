#include "host/hold_backs.h"

#include <algorithm>
#include <utility>

namespace tfaas::host {

void HoldBacks::keep(const proto::HoldBack& hold_back) {
  if (hold_back.tag().size() > kMaxTagBytes) return;
  by_tag_[hold_back.tag()] = hold_back;
  if (by_tag_.size() <= kMaxTags) return;
  // So that a flood of lesser offences cannot wash out a suspension.
  const auto weight = [](const auto& entry) {
    return std::pair(entry.second.is_suspended(), entry.second.until_unix_ms());
  };
  by_tag_.erase(std::ranges::min_element(by_tag_, {}, weight));
}

void HoldBacks::add_to(proto::Start& start) const {
  for (const auto& [tag, hold_back] : by_tag_) *start.add_hold_backs() = hold_back;
}

}  // namespace tfaas::host
