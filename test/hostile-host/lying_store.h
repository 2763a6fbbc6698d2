#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "test/hostile-host/faults.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::hostile {

// Keeps every record that it was ever given, so it can serve any past state, and the true one again afterwards.
class LyingStore {
 public:
  explicit LyingStore(Faults& faults) : faults_(faults) {}

  [[nodiscard]] const std::optional<std::string>& sealed_realm() const { return sealed_realm_; }

  void begin_run(bool is_rolled_back) { heads_to_undo_ = is_rolled_back ? 1 + faults_.below(heads_.size()) : 0; }

  proto::StoreReply answer(const proto::StoreRequest& request) {
    proto::StoreReply reply;
    reply.set_id(request.id());
    if (request.has_save_sealed_realm()) sealed_realm_ = request.save_sealed_realm();
    if (request.has_commit()) commit(request.commit(), reply);
    if (request.has_get() && records_.contains(request.get())) get(request.get(), reply);
    return reply;
  }

 private:
  static constexpr std::string_view kHeadName = "registry";

  void commit(const proto::Commit& commit, proto::StoreReply& reply) {
    for (const proto::Put& put : commit.puts()) {
      records_[put.name()] = put.value();
      if (put.name() == kHeadName) heads_.push_back(put.value());
    }
    // After an error, the enclave reads the head to learn what became of its commit.
    if (faults_.strikes("undo-commit")) heads_to_undo_ = 1 + faults_.below(4);
    if (heads_to_undo_ > 0 || faults_.strikes("deny-commit")) reply.set_error("disk full");
  }

  void get(const std::string& name, proto::StoreReply& reply) {
    reply.set_value(records_[name]);
    if (name == kHeadName) {
      reply.set_value(heads_[heads_.size() - 1 - std::min(std::exchange(heads_to_undo_, 0), heads_.size() - 1)]);
    }
    if (faults_.strikes("corrupt-stored")) faults_.corrupt(*reply.mutable_value());
    if (faults_.strikes("drop-stored")) reply.clear_value();
    if (faults_.strikes("swap-stored")) reply.set_value(faults_.pick(look_alikes_of(name)));
  }

  // The other records that are nearest in size, as those are likely to be other versions of the same thing.
  [[nodiscard]] std::vector<std::string> look_alikes_of(const std::string& name) const {
    const auto size = std::ssize(records_.at(name));
    std::map<ptrdiff_t, std::vector<std::string>> by_distance;
    for (const auto& [other, value] : records_) {
      if (other != name) by_distance[std::abs(std::ssize(value) - size)].push_back(value);
    }
    return by_distance.begin()->second;
  }

  Faults& faults_;
  std::optional<std::string> sealed_realm_;
  std::map<std::string, std::string> records_;
  std::vector<std::string> heads_;
  size_t heads_to_undo_ = 0;
};

}  // namespace tfaas::hostile
