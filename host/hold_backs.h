#pragma once

#include <map>
#include <string>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

// The latest HoldBack for each tag, to tell the runs that follow.
class HoldBacks {
 public:
  // These keep a Start well within the size of a message.
  static constexpr size_t kMaxTags = 4096;
  static constexpr size_t kMaxTagBytes = 64;

  void keep(const proto::HoldBack& hold_back);
  void add_to(proto::Start& start) const;

 private:
  std::map<std::string, proto::HoldBack> by_tag_;
};

}  // namespace tfaas::host
