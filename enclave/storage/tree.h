// An ordered map in the host's store: a copy-on-write B+ tree of encrypted records under one head. The head
// fixes every node below it, so the host can neither change, hide nor bring back an entry unnoticed.
// It also fixes every head before it, so a store that was rolled back or forked can be told from one that was not.
//
// One operation at a time: a commit removes the nodes that it replaces. Other nodes of the realm may commit too. An
// operation that one of them has overtaken fails with a conflict, and the tree is then at the newer head.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "enclave/base/limits.h"
#include "enclave/storage/node_cache.h"
#include "enclave/storage/records.h"

namespace tfaas {

class Tree {
 public:
  // A value, or nothing to remove the key. Keep both short: long values belong in blobs.
  using Changes = std::map<Bytes, std::optional<Bytes>>;
  using Entries = std::vector<proto::TreeEntry>;

  // Gives an entry's value in another store, and adds to the batch whatever that value names.
  using ValueMover = std::function<Task<Result<Bytes>>(proto::TreeEntry, Records::Batch*)>;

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
  // Applies the changes, and whatever else is in the batch, atomically.
  Task<Result<>> commit(Changes changes, Records::Batch batch);
  // Moves to the store's head, and says whether that is another. INTEGRITY unless it came of the one before.
  Task<Result<bool>> refresh();
  // For a failure to read what the tree names: a conflict if the head has moved on, as that commit may have removed it.
  Task<Failure> explain(Failure failure);
  // Whether the head is this one, or came of it.
  Task<Result<bool>> extends(Version version);

 private:
  using Node = NodeCache::Node;
  struct ChangeRange {
    Changes::const_iterator begin;
    Changes::const_iterator end;
  };

  Task<Result<proto::TreeHead>> read_head();
  Task<Result<bool>> descends(proto::TreeHead head, Version ancestor);
  void adopt(const proto::TreeHead& head, Records::Stamp stamp);
  Task<Result<Node>> read_node(Bytes place);
  Task<Result<std::optional<Bytes>>> find_under(Bytes root, Bytes key);
  Task<Result<>> collect(Bytes place, Bytes from, size_t limit, Entries* found);
  // Returns the new root.
  Task<Result<Bytes>> rewrite_under(Bytes root, Changes changes, Records::Batch* batch);
  // Returns the entries for the nodes that take this one's place in its parent: none, one or several.
  Task<Result<Entries>> rewrite(Bytes place, ChangeRange changes, Records::Batch* batch);
  // Returns the root of the copy.
  Task<Result<Bytes>> copy_under(Tree* source, Bytes source_root, ValueMover move_value);
  Entries write_nodes(Entries entries, bool is_branch, Records::Batch& batch);

  Records& records_;
  Bytes head_place_;
  std::function<void(const Version&)> on_head_;
  std::optional<proto::TreeHead> head_;
  Records::Stamp head_stamp_;
  // The host did not confirm the last commit, so the store may have its head.
  bool is_head_in_doubt_ = false;
  NodeCache nodes_{8 * kMiB};  // Enough for some 20,000 functions.
};

}  // namespace tfaas
