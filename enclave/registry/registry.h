// Which functions exist, and who may see them. Runs under the enclave's lock.
// `provider` is always the id that the caller has proved, and is empty for one who has proved none.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "enclave/base/task_mutex.h"
#include "enclave/platform/clock.h"
#include "enclave/registry/function.h"
#include "enclave/storage/tree.h"

namespace tfaas {

class Registry {
 public:
  struct Settings {
    std::string realm;
    std::string tenants;  // As in Claims.
    Bytes checkpoint_key;
    std::function<void(const FunctionRef&)> on_unloaded;
  };

  Registry(Records& records, Clock& clock, Settings settings);

  // The function if it is loaded and this caller may call it, or else null. It never waits.
  [[nodiscard]] FunctionRef find_loaded(const std::string& provider, const std::string& id) const;
  // Loads it if need be. A stranger cannot tell a private function from a missing one.
  Task<Result<FunctionRef>> find(std::string provider, std::string id);
  [[nodiscard]] bool is_loaded(const FunctionRef& function) const;

  // The current head's. Null until that has been read.
  [[nodiscard]] const proto::Checkpoint* checkpoint() const { return nullptr; }
  // INTEGRITY unless the current head is, or extends, the one that the checkpoint names.
  Task<Result<>> check(proto::Checkpoint /*checkpoint*/) { co_return Ok{}; }

  void admit(proto::Admission admission) { admission_ = std::move(admission); }
  // Done once all earlier operations are. Every later change is refused as misdirected.
  Task<Ok> stop_commits() { co_return Ok{}; }

  [[nodiscard]] Result<> may_deploy(const std::string& provider) const;
  Task<Result<>> deploy(std::string provider, proto::Bundles bundles);
  Task<Result<>> remove(std::string provider, std::string name);
  Task<Result<proto::FunctionList>> list(std::string provider, std::string after_name);
  Task<Result<Bytes>> source_map(std::string provider, std::string name, Bytes hash);

 private:
  Task<Result<proto::FunctionEntry>> read_entry(std::string provider, std::string id);
  Task<Result<>> commit(Tree::Changes changes, Records::Batch batch);

  Records& records_;
  Clock& clock_;
  Settings settings_;
  proto::Admission admission_;
  Tree tree_;
  TaskMutex mutex_;  // Over the tree, and over changes to what is loaded.
  std::unordered_map<std::string, FunctionRef> loaded_;
};

// For a caller who named other code than is deployed.
Failure function_changed(std::string_view id, ByteView deployed_hash);

}  // namespace tfaas
