// One state's records: a tree under a head that other nodes may replace at any time. One operation at a time.
//
// A state commits far more often than the registry does, so its history is not a hash for each head, but a number for
// each writer. state.proto says why that is enough.
#pragma once

#include "enclave/state/request.h"
#include "enclave/storage/nodes.h"
#include "tfaas/state.pb.h"

namespace tfaas::state {

inline constexpr size_t kIdBytes = 16;
inline constexpr ByteView kHeadPlace = "head";
inline constexpr ByteView kTurnPlace = "turn";

// These have no advice that is for the registry, and name no key.
Failure damaged(const std::string& what);
Failure deleted();
Result<proto::StateEntry> parse_entry(ByteView stored);

class SealedTree {
 public:
  SealedTree(const Records& realm, const Bytes& id, NodeCache& cache);
  SealedTree(const SealedTree&) = delete;
  SealedTree& operator=(const SealedTree&) = delete;

  Records& records() { return records_; }
  Nodes& nodes() { return nodes_; }

  // Until refresh() has succeeded, and again from a failure of it or of a commit, the store's head may be another.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  [[nodiscard]] bool has_head() const { return !head_.writers().empty(); }
  [[nodiscard]] const proto::StateHead& head() const { return head_; }
  [[nodiscard]] uint64_t sequence() const { return head_.writers().rbegin()->sequence(); }
  [[nodiscard]] Version version() const { return {head_.writers().rbegin()->id(), sequence()}; }

  // Writes a first head, with the history and the root that this one has.
  Task<Result<>> create(proto::StateHead head = {});
  // Moves to the store's head, and says whether that is another. INTEGRITY unless it came of the one before.
  // To accept a rollback is to take any head, and to write a first one if the store has none.
  Task<Result<bool>> refresh(bool accepts_rollback = false);
  // For a failure to read what the tree names: a conflict if the head has moved on, as that commit may have removed it.
  Task<Failure> explain(Failure failure);
  Task<Result<bool>> extends(Version ancestor) { return descends(head_, std::move(ancestor)); }
  // From the head alone, so false proves nothing.
  [[nodiscard]] bool is_known_to_extend(const Version& ancestor) const;

  // `next` is a copy of head(), which may differ in all but its writers and its root. A conflict means that the commit
  // has had no effect, and never will. After a failure with `may_have_run`, it may have.
  Task<Result<>> commit(proto::StateHead next, Nodes::Changes changes, Records::Batch batch);
  // Removes the head of an empty tree.
  Task<Result<>> destroy();

 private:
  Task<Result<bool>> descends(proto::StateHead head, Version ancestor);
  Task<Result<>> find_outcome(Version attempt, Failure failure);

  Records records_;
  Nodes nodes_;
  Bytes writer_;
  proto::StateHead head_;
  Records::Stamp stamp_;
  bool is_in_doubt_ = true;
};

}  // namespace tfaas::state
