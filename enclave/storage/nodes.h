// Copy-on-write B+ trees of encrypted records, each named by the place of its root. An empty tree has no root.
// Each node is written once, at a random place, so a root fixes all that is below it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "enclave/storage/node_cache.h"
#include "enclave/storage/records.h"

namespace tfaas {

// An epoch counts its commits from here, so that no runtime can forge the history of a later one.
inline uint64_t first_sequence(uint64_t epoch) { return (epoch - 1) * 1'000'000'000'000; }

class Nodes {
 public:
  // A value, or nothing to remove the key. Keep both short: long values belong in blobs.
  using Changes = std::map<Bytes, std::optional<Bytes>>;
  using Entries = std::vector<proto::TreeEntry>;
  // Gives an entry's value in another store, and adds to the batch whatever that value names.
  using ValueMover = std::function<Task<Result<Bytes>>(proto::TreeEntry, Records::Batch*)>;

  // The search for one key.
  struct Lookup {
    ByteView key;
    // Once it has ended. It points into `node`.
    std::optional<ByteView> value;
    NodeRef node;
  };

  Nodes(Records& records, NodeCache& cache) : records_(records), cache_(cache) {}

  // Searches as far as the cache goes. False if that is not far enough.
  bool find_in_cache(ByteView root, Lookup& lookup);
  // Reads all that one level of the tree lacks at once.
  Task<Result<>> find_all(Bytes root, std::vector<Lookup>* lookups);
  Task<Result<std::optional<Bytes>>> find(Bytes root, Bytes key);
  // Up to `limit` entries in order, from the first whose key is not before `from`.
  Task<Result<Entries>> scan(Bytes root, Bytes from, size_t limit);

  // Returns the new root. The batch removes the nodes that it replaces.
  Task<Result<Bytes>> rewrite(Bytes root, Changes changes, Records::Batch* batch);
  // Makes room in the cache, once nobody will read what rewrite() has replaced.
  void forget_replaced();
  // Commits a copy of a tree, a part at a time, and returns its root.
  Task<Result<Bytes>> copy(Nodes* source, Bytes source_root, ValueMover move_value);

 private:
  struct ChangeRange {
    Changes::const_iterator begin;
    Changes::const_iterator end;
  };
  using Views = std::vector<Node::Entry>;
  struct Rewriting {
    Records::Batch* batch;
    // What the entries for new nodes point into.
    std::deque<Bytes> strings;
  };

  // Returns the place of the next node, or nothing at the end.
  std::optional<ByteView> descend(ByteView root, Lookup& lookup);
  Task<Result<NodeRef>> read(ByteView place);
  Task<Result<>> collect(Bytes place, Bytes from, size_t limit, Entries* found);
  // Adds the entries for the nodes that take this one's place in its parent: none, one or several.
  Task<Result<>> replace(Bytes place, ChangeRange changes, Rewriting* rewriting, Views* parent);
  void write(const Views& entries, bool is_branch, Rewriting& rewriting, Views& parent);

  Records& records_;
  NodeCache& cache_;
  std::vector<Bytes> replaced_;
};

}  // namespace tfaas
