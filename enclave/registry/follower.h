// Keeps a node up with a registry that other nodes change too. Over a store of the node's own, it does nothing.
//
// Whatever takes the turn at the tree first looks at the store's head, so it sees each change that was acknowledged
// before it began. Answers from memory rest on the last look, and only for a second.
#pragma once

#include "enclave/platform/clock.h"
#include "enclave/storage/attempts.h"
#include "enclave/storage/tree.h"

namespace tfaas {

class Follower {
 public:
  static constexpr std::chrono::milliseconds kLookEvery{250};
  static constexpr std::chrono::seconds kTrustedFor{1};

  // `review` drops from memory all that the tree no longer has. It is called with the turn at the tree.
  Follower(Tree& tree, Clock& clock, bool is_store_shared, Attempt<> review)
      : tree_(tree), clock_(clock), is_store_shared_(is_store_shared), review_(std::move(review)) {}

  [[nodiscard]] bool may_trust_memory() const {
    return !is_store_shared_ || (is_reviewed_ && clock_.now() < trusted_until_);
  }
  void on_head() { is_reviewed_ = false; }

  // Noted as an operation begins. All that wait for the tree meanwhile then share one look.
  [[nodiscard]] uint64_t look_count() const { return look_count_; }
  // Needs the turn at the tree.
  Task<Result<>> catch_up(uint64_t earlier_look_count);
  [[nodiscard]] Time next_look() const { return is_store_shared_ ? next_look_ : Time::max(); }

 private:
  Task<Result<>> look();

  Tree& tree_;
  Clock& clock_;
  bool is_store_shared_;
  Attempt<> review_;
  uint64_t look_count_ = 0;
  Result<> last_look_ = Ok{};
  Time next_look_;
  Time trusted_until_;
  bool is_reviewed_ = false;
};

}  // namespace tfaas
