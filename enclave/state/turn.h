// Fairness among nodes. The node that wrote last has the tree in its cache, and so would win each race for the head.
// One that has lost takes the turn, and the others hold their commits back until it gives that up or its time is over.
// Safety never rests on this, and each node measures the time by its own clock.
#pragma once

#include "enclave/platform/clock.h"
#include "enclave/state/sealed_tree.h"

namespace tfaas::state {

class Turn {
 public:
  explicit Turn(Records& records) : records_(records) {}

  // Reads who has it. A failure counts as nobody.
  Task<Ok> look(Time now);
  [[nodiscard]] bool is_own() const { return !own_.empty(); }
  [[nodiscard]] bool is_anothers(Time now) const { return !is_own() && !seen_.empty() && now < seen_until_; }
  // Whether it has had it for long enough to let others have it.
  [[nodiscard]] bool is_used_up(Time now) const;
  [[nodiscard]] bool lasts(Time now, Duration need) const { return is_own() && now + need <= own_until_; }

  // For `need` longer than a commit takes. Does nothing if another node is quicker.
  Task<Result<>> take(Time now, Duration need);
  Task<Ok> give_up();
  // The same, as part of a commit.
  void give_up_with(Records::Batch& batch);

 private:
  Records& records_;
  Records::Stamp seen_;
  Time seen_until_;
  Records::Stamp own_;
  Time own_since_;
  Time own_until_;
};

}  // namespace tfaas::state
