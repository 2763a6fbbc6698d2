// All functions' states, as one node has them. Runs under the enclave's lock.
#pragma once

#include <map>
#include <set>

#include "enclave/registry/function.h"
#include "enclave/state/directory.h"
#include "enclave/state/state.h"

namespace tfaas::state {

// The name of the state that all of a function's versions share, unless they are sealed to their code.
inline std::string shared_name(const std::string& function_id) { return function_id + "/"; }

class States {
 public:
  struct Settings {
    std::function<Time()> now;
    // Is given a provider.
    std::function<uint64_t(const std::string&)> max_bytes_of;
    Bytes checkpoint_key;
  };

  States(Records& records, Directory& directory, Settings settings);

  void limit_cache(size_t max_bytes) { around_.cache.limit(max_bytes); }
  // Whether any other run of an enclave may write to the store.
  void set_shared(bool is_shared);

  // Makes the state if there is none.
  Task<Result<StateRef>> open(std::string name);
  // The same, and keeps it with this load of the function. Those who wait get it in the order in which they asked.
  Task<Result<StateRef>> open_for(const FunctionRef& function);
  // Null unless that has been done.
  [[nodiscard]] static State* opened_for(const Function& function);

  // INTEGRITY unless the state's head extends it. False if the state has been deleted since.
  Task<Result<bool>> check(proto::Checkpoint checkpoint);
  // Has every node go on from whatever the store now holds of this provider's states.
  Task<Result<>> accept_rollback(std::string provider);
  // Removes the records of those that the directory lists as deleted, in the background.
  void sweep();

  // Starts the rounds that are due.
  void advance();
  [[nodiscard]] Time next_alarm() const { return alarms_.empty() ? Time::max() : alarms_.begin()->first; }

 private:
  Task<Result<StateRef>> find_or_create(std::string name);
  StateRef state_of(const std::string& name, const Bytes& id);
  Task<Ok> sweep_all();

  Surroundings around_;
  Directory& directory_;
  // By id. None goes before it is deleted, as each remembers the last head that this run has seen.
  std::map<Bytes, StateRef> states_;
  std::map<std::string, std::vector<Task<Result<StateRef>>>> opening_;
  std::set<std::pair<Time, StateRef>> alarms_;
  bool has_swept_ = false;
  bool is_sweeping_ = false;
  bool must_sweep_ = false;
};

// For one that nothing else waits with.
Task<Result<Answer>> ask(State& state, Request request);

}  // namespace tfaas::state
