// The next head of a state: requests take effect in it one after another, and it is committed as a whole.
#pragma once

#include <map>

#include "enclave/state/reading.h"

namespace tfaas::state {

class Draft {
 public:
  struct Terms {
    uint64_t now_ms;
    uint64_t max_bytes;
    uint64_t node;  // This one's id.
  };

  Draft(SealedTree& tree, Terms terms) : tree_(tree), terms_(terms), head_(tree.head()) {}

  // Reads all that these requests will need, and drops some of the entries that have expired.
  Task<Result<>> prepare(const Requests* requests);
  // Nothing for a request that must wait for a lease. Whatever fails has no effect.
  std::optional<Result<Answer>> apply(const Request& request);
  // When the first lease that was waited for will have expired.
  [[nodiscard]] uint64_t wait_ends_ms() const { return wait_ends_ms_; }

  [[nodiscard]] bool is_empty() const { return !is_changed_; }
  Task<Result<>> commit(Records::Batch batch);

 private:
  using Entry = std::optional<proto::StateEntry>;
  struct Slot {
    Entry stored;
    // A long value is still in the entry itself.
    Entry written;
    bool is_written = false;

    [[nodiscard]] const Entry& entry() const { return is_written ? written : stored; }
  };

  Task<Result<>> find_expired(size_t limit);
  // Null if it is absent or has expired.
  [[nodiscard]] const proto::StateEntry* find(const Bytes& key) const;
  [[nodiscard]] bool is_unchanged(const SeenKey& seen) const;
  [[nodiscard]] bool is_unchanged(const SeenRange& seen) const;
  [[nodiscard]] proto::StateEntry new_entry(const Bytes& key, double ttl_ms) const;
  Result<Answer> set_and_delete(const std::vector<Write>& writes);
  Result<Answer> increment(const Write& write);
  std::optional<Result<Answer>> acquire(const Write& write);
  Answer release(const Write& write);
  [[nodiscard]] Result<> check_quota(uint64_t size_bytes) const;
  [[nodiscard]] uint64_t size_with(uint64_t size_bytes, const Bytes& key, const Entry& entry) const;
  void put(const Bytes& key, Entry entry);

  SealedTree& tree_;
  Terms terms_;
  proto::StateHead head_;
  std::map<Bytes, Slot> slots_;
  // Of the ranges that the requests have seen, as they are in the tree.
  std::map<const SeenRange*, Bytes> digests_;
  uint64_t wait_ends_ms_ = UINT64_MAX;
  bool is_changed_ = false;
};

}  // namespace tfaas::state
