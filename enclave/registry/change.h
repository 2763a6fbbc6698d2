// One provider's change to the registry: it counts what it stores, keeps to the quota, and commits as a whole.
// Whoever makes one has the turn at the tree until it is committed.
#pragma once

#include <map>
#include <string>

#include "enclave/registry/entries.h"
#include "tfaas/boundary.pb.h"

namespace tfaas {

class Change {
 public:
  Change(Tree& tree, std::string provider, Records::Batch batch)
      : tree_(tree), provider_(std::move(provider)), batch_(std::move(batch)) {}

  // For the blobs that its entries name.
  Records::Batch& batch() { return batch_; }

  // For any entry that has a `size_bytes`. An empty entry stands for none.
  template <typename Entry>
  void replace(Bytes key, const Entry& before, const Entry& after) {
    growth_.set_size_bytes(growth_.size_bytes() + after.size_bytes() - before.size_bytes());
    is_storing_ |= after.ByteSizeLong() > 0;
    values_[std::move(key)] = value_unless_empty(after);
  }
  // For any other. It counts as storing only if it grows, so that a right can always be taken away.
  void set(Bytes key, std::optional<Bytes> value, int64_t growth_bytes) {
    growth_.set_size_bytes(growth_.size_bytes() + static_cast<uint64_t>(growth_bytes));
    is_storing_ |= growth_bytes > 0;
    values_[std::move(key)] = std::move(value);
  }
  // If its crons change, no time before `since_ms` is due.
  void replace_function(const std::string& id, const proto::FunctionEntry& before, const proto::FunctionEntry& after,
                        uint64_t since_ms = 0);
  void replace_history(const std::string& id, const proto::FunctionHistory& before, proto::FunctionHistory after);

  // Earlier versions give way to whatever else the change stores. One that only removes needs no admission.
  Task<Result<>> commit(const proto::Admission* admission);
  // If so, the host may have applied it, even though commit() failed.
  [[nodiscard]] bool has_reached_store() const { return has_reached_store_; }

 private:
  void replace_schedule(const std::string& id, const proto::FunctionEntry& before, const proto::FunctionEntry& after,
                        uint64_t since_ms);
  Task<Result<>> trim_histories(uint64_t max_bytes, proto::ProviderUsage* usage);

  Tree& tree_;
  std::string provider_;
  Records::Batch batch_;
  Tree::Changes values_;
  // By function id, as they will be.
  std::map<std::string, proto::FunctionHistory> histories_;
  // Each count wraps around where it shrinks.
  proto::ProviderUsage growth_;
  bool is_storing_ = false;
  bool has_reached_store_ = false;
};

}  // namespace tfaas
