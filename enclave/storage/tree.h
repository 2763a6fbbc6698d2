// An ordered map in the host's store: a copy-on-write B+ tree of encrypted records under one head. The head
// fixes every node below it, so the host can neither change, hide nor bring back an entry unnoticed.
// It also fixes every head before it, so a store that was rolled back or forked can be told from one that was not.
//
// One operation at a time: a commit removes the nodes that it replaces. Other nodes of the realm may commit too. An
// operation that one of them has overtaken fails with a conflict, and the tree is then at the newer head.
#pragma once

#include <functional>
#include <optional>

#include "enclave/base/limits.h"
#include "enclave/storage/nodes.h"

namespace tfaas {

class Tree {
 public:
  using Changes = Nodes::Changes;
  using Entries = Nodes::Entries;
  using ValueMover = Nodes::ValueMover;

  // Names a head.
  struct Version {
    uint64_t sequence = 0;
    Bytes head_sha256;
  };

  // `on_head` hears of each head that the tree reads or writes.
  Tree(Records& records, ByteView head_place, std::function<void(const Version&)> on_head = nullptr)
      : records_(records), head_place_(head_place), on_head_(std::move(on_head)) {}

  // Writes the head of an empty tree.
  Task<Result<>> create();
  // In place of create(): writes all of `source` anew, under a head that extends its head. Nothing of the result rests
  // on the source's keys, and whoever has those cannot make it extend a head of a later epoch than theirs.
  Task<Result<>> create_from(Tree* source, ValueMover move_value);

  Task<Result<std::optional<Bytes>>> get(Bytes key);
  // Up to `limit` entries in order, from the first whose key is not before `from`.
  Task<Result<Entries>> scan(Bytes from, size_t limit);
  // Applies the changes, and whatever else is in the batch, atomically. A conflict means that the commit has had no
  // effect, and never will. After a failure with `may_have_run`, it may have.
  Task<Result<>> commit(Changes changes, Records::Batch batch);
  // Moves to the store's head, and says whether that is another. INTEGRITY unless it came of the one before.
  Task<Result<bool>> refresh();
  // For a failure to read what the tree names: a conflict if the head has moved on, as that commit may have removed it.
  Task<Failure> explain(Failure failure);
  // Whether the head is this one, or came of it.
  Task<Result<bool>> extends(Version version);

 private:
  Task<Result<proto::TreeHead>> read_head();
  // Sets `sent` once the host has the commit.
  Task<Result<>> replace_head(Changes changes, Records::Batch batch, std::optional<Version>* sent);
  // Whether it has landed.
  Task<Result<bool>> find_outcome(Version attempt);
  Task<Result<bool>> descends(proto::TreeHead head, Version ancestor);
  void adopt(const proto::TreeHead& head, Records::Stamp stamp);

  Records& records_;
  Bytes head_place_;
  std::function<void(const Version&)> on_head_;
  std::optional<proto::TreeHead> head_;
  Records::Stamp head_stamp_;
  // The host did not confirm the last commit, so the store may have its head.
  bool is_head_in_doubt_ = false;
  NodeCache cache_{8 * kMiB};  // Enough for some 20,000 functions.
  Nodes nodes_{records_, cache_};
};

}  // namespace tfaas
