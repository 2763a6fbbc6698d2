// An ordered map in the host's store: a copy-on-write B+ tree of encrypted records under one head. The head
// fixes every node below it, so the host can neither change, hide nor bring back an entry unnoticed.
//
// One operation at a time: a commit removes the nodes that it replaces.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "enclave/storage/records.h"

namespace tfaas {

class Tree {
 public:
  // A value, or nothing to remove the key. Keep both short: long values belong in blobs.
  using Changes = std::map<Bytes, std::optional<Bytes>>;
  using Entries = std::vector<proto::TreeEntry>;

  Tree(Records& records, ByteView head_place) : records_(records), head_place_(head_place) {}

  // Writes the head of an empty tree.
  Task<Result<>> create();

  Task<Result<std::optional<Bytes>>> get(Bytes key);
  // Up to `limit` entries in order, from the first whose key is not before `from`.
  Task<Result<Entries>> scan(Bytes from, size_t limit);
  // Applies the changes, and whatever else is in the batch, atomically.
  Task<Result<>> commit(Changes changes, Records::Batch batch);

 private:
  using Node = std::shared_ptr<const proto::TreeNode>;
  struct ChangeRange {
    Changes::const_iterator begin;
    Changes::const_iterator end;
  };

  Task<Result<Bytes>> root();
  Task<Result<Node>> read_node(Bytes place);
  Task<Result<>> collect(Bytes place, Bytes from, size_t limit, Entries* found);
  // Returns the entries for the nodes that take this one's place in its parent: none, one or several.
  Task<Result<Entries>> rewrite(Bytes place, ChangeRange changes, Records::Batch* batch);
  Entries write_nodes(Entries entries, bool is_branch, Records::Batch& batch);
  void remember(const Bytes& place, Node node);

  Records& records_;
  Bytes head_place_;
  std::optional<proto::TreeHead> head_;
  // After a commit that the host did not confirm, the stored head may be this one or the next.
  bool is_head_in_doubt_ = false;
  std::unordered_map<Bytes, Node> nodes_;
};

}  // namespace tfaas
