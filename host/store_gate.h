// Runs of the enclave overlap while one replaces another, and none may read while another commits. So a run's
// requests wait, in order, for the access that the runs before it leave to it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <utility>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

enum class StoreAccess : uint8_t { kNone, kReads, kAll };

class StoreGate {
 public:
  explicit StoreGate(std::function<void(proto::StoreRequest)> pass_on) : pass_on_(std::move(pass_on)) {}

  void submit(proto::StoreRequest request) {
    // An empty commit only asks to be told when the others are done, so no read need wait behind it.
    const bool is_empty = request.has_commit() && request.commit().ByteSizeLong() == 0;
    (is_empty ? empty_commits_ : held_).push_back(std::move(request));
    allow(access_);
  }

  void allow(StoreAccess access) {
    access_ = access;
    for (; access == StoreAccess::kAll && !empty_commits_.empty(); empty_commits_.pop_front()) {
      pass_on_(std::move(empty_commits_.front()));
    }
    while (!held_.empty() && access >= (held_.front().has_get() ? StoreAccess::kReads : StoreAccess::kAll)) {
      pass_on_(std::move(held_.front()));
      held_.pop_front();
    }
  }

  [[nodiscard]] bool is_holding() const { return !held_.empty(); }

 private:
  std::function<void(proto::StoreRequest)> pass_on_;
  StoreAccess access_ = StoreAccess::kNone;
  std::deque<proto::StoreRequest> held_;
  std::deque<proto::StoreRequest> empty_commits_;
};

}  // namespace tfaas::host
