#include "enclave/registry/follower.h"

namespace tfaas {

Task<Result<>> Follower::catch_up(uint64_t earlier_look_count) {
  if (!is_store_shared_) co_return Ok{};
  if (look_count_ == earlier_look_count) last_look_ = co_await look();
  if (!last_look_ || is_reviewed_) co_return last_look_;
  auto reviewed = co_await until_no_conflict(review_);
  is_reviewed_ = static_cast<bool>(reviewed);
  co_return reviewed;
}

Task<Result<>> Follower::look() {
  ++look_count_;
  // From the question and not the answer, which the host can hold back.
  const Time asked_at = clock_.now();
  auto has_moved = co_await tree_.refresh();
  next_look_ = clock_.now() + kLookEvery;
  if (has_moved) {
    trusted_until_ = asked_at + kTrustedFor;
    co_return Ok{};
  }
  if (has_moved.failure().code == proto::ERROR_CODE_INTEGRITY) co_return has_moved.failure();
  co_return Failure{.code = proto::ERROR_CODE_UNAVAILABLE,
                    .message = "This node cannot see its cluster's store, so this request did not run. " +
                               has_moved.failure().message,
                    .is_misdirected = true};
}

}  // namespace tfaas
