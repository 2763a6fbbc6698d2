// Which functions, secrets and domains exist, and who may see them. Runs under the enclave's lock.
// `provider` is always the id that the caller has proved, and is empty for one who has proved none.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "enclave/access/caller.h"
#include "enclave/base/bounded_map.h"
#include "enclave/base/task_mutex.h"
#include "enclave/domains/grants.h"
#include "enclave/domains/sites.h"
#include "enclave/logs/logs.h"
#include "enclave/platform/clock.h"
#include "enclave/registry/follower.h"
#include "enclave/registry/history.h"
#include "enclave/registry/key_list.h"
#include "enclave/registry/loaded_functions.h"
#include "enclave/registry/operations.h"
#include "enclave/registry/stored_secrets.h"
#include "enclave/registry/tenancy.h"
#include "enclave/replay/recordings.h"
#include "enclave/state/states.h"
#include "enclave/storage/tree.h"

namespace tfaas {

class Registry : private Anchors, private state::Directory {
 public:
  struct Settings {
    std::string realm;
    RealmTenancy tenancy;
    Bytes checkpoint_key;
    // For a version in memory that was replaced or deleted, or whose secrets were.
    std::function<void(const FunctionRef&)> on_unloaded;
    // Those of its certificate, which no provider can be granted.
    std::vector<std::string> realm_names;
    // Is given the id of a function that was deleted.
    std::function<void(const std::string&)> on_deleted = [](const std::string&) {};
    // Adds the signature and the evidence.
    std::function<void(proto::Recording&)> sign_recording = [](proto::Recording&) {};
    // Only for an emulator that a test or a replay has started.
    bool allows_steering = false;
    // Whether the engine can run such a function.
    std::function<Result<>(const proto::Manifest&)> check_config = [](const proto::Manifest&) { return Ok{}; };
    // Other nodes change it too.
    bool is_store_shared = false;
    // This runtime's, to which code caches are bound.
    Bytes measurement;
  };

  Registry(Records& records, Clock& clock, Settings settings);

  // The function if it is loaded and this caller may call it, or else null. It never waits.
  // A function is loaded for as long as anyone holds its FunctionRef.
  [[nodiscard]] FunctionRef find_loaded(const std::string& provider, const std::string& id) const;
  // Loads it if need be. A stranger cannot tell a private function from a missing one.
  Task<Result<FunctionRef>> find(std::string provider, std::string id);
  [[nodiscard]] bool is_loaded(const FunctionRef& function) const { return loaded_.find(function->id) == function; }
  // Stores the function's code cache, unless it has been replaced or deleted. A failure only costs a later load time.
  Task<Ok> keep_code_cache(FunctionRef function);

  // A function's id and hash, and of its manifest only what judges a JWT. So a forged JWT never loads any code.
  Task<Result<FunctionRef>> find_jwt_rules(std::string id);

  // Tokens, in registry_tokens.cc. The first never waits: it knows those that the second has lately accepted.
  std::optional<Caller> recall_token(const std::string& function_id, std::string_view token);
  Task<Result<Caller>> check_token(std::string function_id, std::string token);
  Task<Result<proto::Token>> create_token(std::string provider, proto::CreateToken request);
  Task<Result<proto::TokenList>> list_tokens(std::string provider, proto::ListTokens request);
  Task<Result<>> revoke_token(std::string provider, std::string id);

  // Providers' keys, in registry_keys.cc. Whoever holds a KeyRef is told of its revocation.
  Task<Result<KeyRef>> find_key(std::string provider, Bytes public_key);
  Task<Result<>> create_key(KeyRef granter, proto::KeyGrant grant);
  Task<Result<proto::KeyList>> list_keys(KeyRef asker);
  Task<Result<>> revoke_key(KeyRef asker, std::string label);

  // The current head's. Null until that has been read.
  [[nodiscard]] const proto::Checkpoint* checkpoint() const { return checkpoint_ ? &*checkpoint_ : nullptr; }
  // INTEGRITY unless the current head is, or extends, the one that the checkpoint names.
  // BAD_INPUT if this realm did not make it.
  Task<Result<>> check(proto::Checkpoint checkpoint);

  // Other nodes' changes, in registry_following.cc. The first is done once all that they have made by now hold here.
  Task<Result<>> catch_up();
  [[nodiscard]] bool is_store_shared() const { return settings_.is_store_shared; }
  void supervise(Time now);
  [[nodiscard]] Time next_alarm() const { return is_polling_ ? Time::max() : follower_.next_look(); }

  void admit(proto::Admission admission);
  [[nodiscard]] bool is_store_moving() const { return admission_.is_store_moving(); }
  // Done once all earlier operations are. Every later change is refused as misdirected.
  Task<Ok> stop_commits();

  [[nodiscard]] Result<> may_deploy(const std::string& provider) const;
  Task<Result<>> deploy(std::string provider, proto::Bundles bundles);
  Task<Result<>> remove(std::string provider, std::string name);
  Task<Result<proto::FunctionList>> list(std::string provider, std::string after_name);
  Task<Result<Bytes>> source_map(std::string provider, std::string name, Bytes hash);

  // Earlier versions, in registry_versions.cc.
  Task<Result<proto::VersionList>> list_versions(std::string provider, std::string name);
  Task<Result<>> roll_back(std::string provider, proto::Rollback request);

  // Secrets, in registry_secrets.cc. A change unloads the functions that read them.
  Task<Result<>> set_secrets(std::string provider, proto::SecretValues secrets, bool overwrites_generated);
  Task<Result<>> generate_secret(std::string provider, proto::GenerateSecret request);
  Task<Result<>> remove_secret(std::string provider, std::string name);
  Task<Result<proto::SecretList>> list_secrets(std::string provider, std::string after_name);

  // Logs are kept outside the tree, and go with their function.
  Logs& logs() { return logs_; }
  Task<Result<proto::LogPage>> read_logs(std::string provider, proto::ReadLogs request);

  // Recorded calls, in registry_recordings.cc.
  Recordings& recordings() { return recordings_; }
  [[nodiscard]] bool allows_steering() const { return settings_.allows_steering; }
  Task<Result<proto::Recording>> read_recording(std::string provider, std::string name);
  Task<Result<Function>> read_version(std::string provider, std::string name, Bytes hash);

  // Of all providers, in order of function id. In registry_schedules.cc.
  Task<Result<Page<proto::ScheduleEntry>>> read_schedules(std::string after_id);

  // Functions' states are trees of their own, which the registry names. In registry_states.cc.
  state::States& states() { return states_; }
  Task<Result<state::StateRef>> open_own_state(std::string provider, std::string name);
  // It has a state, or calls functions that might.
  Task<bool> may_use_state(FunctionRef function);

  // Providers' own names, in registry_domains.cc.
  [[nodiscard]] const Grants& grants() const { return grants_; }
  // What the provider who is granted this name has installed for it, or else null. At once, if that is in memory.
  Task<Result<SiteRef>> find_site(std::string hostname);
  Task<Result<proto::Domain>> add_domain(std::string provider, proto::AddDomain request);
  Task<Result<>> remove_domain(std::string provider, std::string hostname);
  Task<Result<proto::DomainList>> list_domains(std::string provider, std::string after_hostname);

 private:
  // By name.
  using SecretEntries = std::map<std::string, proto::SecretEntry>;
  struct FunctionPlaces {
    proto::FunctionEntry entry;
    SecretPlaces secrets;

    [[nodiscard]] Bytes origin() const;
  };
  struct Rollback {
    Versions versions;
    proto::FunctionEntry target;
  };

  // These three give `attempt` the turn at the tree, caught up with other
  // nodes, and call it again if one of those overtakes it. `held_bytes` is what it holds while it waits.
  template <typename T>
  Task<Result<T>> read_tree(Attempt<T> attempt, size_t held_bytes = 0);
  template <typename T = Ok>
  Task<Result<T>> change_tree(Attempt<T> attempt, size_t held_bytes = 0);
  template <typename Places, typename T>
  Task<Result<T>> read_blobs(std::function<Task<Result<Places>>()> locate,
                             std::function<Task<Result<T>>(const Places&)> read);
  template <typename T>
  Task<Result<T>> attempt_in_turn(Attempt<T> attempt, uint64_t earlier_look_count);
  [[nodiscard]] int max_attempts() const { return settings_.is_store_shared ? kMaxAttempts : 1; }
  // A deploy's batch is large, so it is copied only if there may be another attempt.
  Records::Batch for_attempt(Records::Batch& batch) const { return max_attempts() > 1 ? batch : std::move(batch); }

  // A retiring run cannot tell its successor's commits from tampering. The successor can.
  [[nodiscard]] Failure unless_outdated(const Failure& failure) const {
    return are_commits_stopped_ && failure.code == proto::ERROR_CODE_INTEGRITY ? misdirected() : failure;
  }

  Task<Result<FunctionRef>> load(std::string id, FunctionPlaces places);
  Task<Result<FunctionRef>> load_jwt_rules(std::string id, proto::FunctionEntry entry);
  void unload(const std::string& id);
  Task<Result<proto::RecordingAnchor>> read_anchor(std::string id) override;
  Task<Result<>> commit_anchors(ById anchors) override;
  // A change outlives a connection that closes, so the limits on connections do not bound those that wait.
  [[nodiscard]] Result<> check_room_to_wait(size_t size_bytes) const;
  Task<Result<bool>> is_deployed(std::string id);
  Task<Result<>> change_secrets(std::string provider, SecretEntries entries, bool may_lose_values,
                                Records::Batch batch);

  // All from here on need the turn at the tree. In the first two, an empty entry removes its function or secret.
  Task<Result<>> commit_functions(std::string provider, FunctionEntries entries, Records::Batch batch);
  Task<Result<>> commit_secrets(std::string provider, SecretEntries entries, bool may_lose_values,
                                Records::Batch batch);

  Task<Result<>> commit_revocation(KeyRef asker, std::string label);
  Task<Result<proto::Token>> commit_token(std::string provider, proto::CreateToken request);
  // Nobody learns these tokens again before the change is committed.
  Task<Result<>> drop_tokens(std::string function_id, Change* change);
  void drop_token(const std::string& qualified_id, Change& change);

  Task<Result<proto::KeyList>> read_stored_keys(std::string provider);
  Task<Result<proto::FunctionEntry>> read_entry(std::string provider, std::string id);
  Task<Result<Versions>> read_own_versions(std::string provider, std::string name);
  Task<Result<proto::VersionList>> read_version_list(std::string provider, std::string name);
  Task<Result<FunctionPlaces>> locate_function(std::string provider, std::string id);
  Task<Result<proto::FunctionEntry>> locate_version(std::string provider, std::string name, Bytes hash);
  Task<Result<Rollback>> locate_rollback(std::string provider, proto::Rollback request);
  Task<Result<>> commit(Change* change);
  Task<Result<>> review_memory();
  Task<Result<>> review_keys();

  Task<Result<proto::Domain>> install_domain(std::string provider, proto::AddDomain request);
  // An empty entry stands for no domain.
  Task<Result<SiteRef>> load_site(std::string provider, Bytes key);
  Task<Result<>> commit_domain(std::string provider, Bytes key, proto::DomainEntry before, proto::DomainEntry after,
                               Records::Batch batch);

  state::States::Settings state_settings();
  [[nodiscard]] uint64_t max_state_bytes(const std::string& provider) const;
  Task<Result<Bytes>> find_state(std::string name) override;
  Task<Result<Bytes>> add_state(std::string name, Bytes id) override;
  Task<Result<Ids>> list_states(std::string provider) override;
  Task<Result<Ids>> list_deleted_states() override;
  Task<Result<>> forget_deleted_state(Bytes id) override;
  // These two need the turn at the tree.
  Task<Result<Bytes>> commit_state(std::string name, Bytes id);
  Task<Result<>> drop_states(std::string function_id, Change* change);

  Records& records_;
  Clock& clock_;
  Settings settings_;
  proto::Admission admission_;
  Grants grants_;
  std::optional<proto::Checkpoint> checkpoint_;
  Tree tree_;
  Follower follower_{tree_, clock_, settings_.is_store_shared, [this] { return review_memory(); }};
  bool is_polling_ = false;
  TaskMutex tree_mutex_;
  // Changes queue here first, so that a reader waits for one of them at most.
  TaskMutex change_mutex_;
  // Of this node and of others. Any of them may have removed records.
  uint64_t commit_count_ = 0;
  bool are_commits_stopped_ = false;
  Operations operations_;
  Logs logs_{records_, clock_, settings_.is_store_shared, [this](const std::string& id) { return is_deployed(id); }};
  Recordings recordings_{records_, clock_, *this};
  state::States states_{records_, *this, state_settings()};
  LoadedFunctions loaded_;
  BoundedMap<proto::TokenEntry> known_tokens_{8 * kMiB};
  BoundedMap<FunctionRef> jwt_rules_{4 * kMiB};  // By id and hash.
  std::vector<std::weak_ptr<ProviderKey>> keys_in_use_;
  SiteCache sites_;
};

template <typename T>
Task<Result<T>> Registry::read_tree(Attempt<T> attempt, size_t held_bytes) {
  const Operations::Scope operation(operations_, held_bytes);
  const uint64_t look_count = follower_.look_count();
  const auto turn = co_await tree_mutex_;
  co_return co_await attempt_in_turn(std::move(attempt), look_count);
}

template <typename T>
Task<Result<T>> Registry::change_tree(Attempt<T> attempt, size_t held_bytes) {
  const Operations::Scope operation(operations_, held_bytes);
  const auto place_in_line = co_await change_mutex_;
  co_return co_await read_tree(std::move(attempt));
}

template <typename T>
Task<Result<T>> Registry::attempt_in_turn(Attempt<T> attempt, uint64_t earlier_look_count) {
  for (int count = 1;; ++count) {
    if (auto current = co_await follower_.catch_up(earlier_look_count); !current) co_return current.failure();
    auto result = co_await attempt();
    if (result || count == max_attempts()) co_return result;
    // A blob that seems lost may have gone with another node's commit.
    Failure failure = co_await tree_.explain(result.failure());
    if (!failure.is_conflict) co_return failure;
  }
}

// Blobs can be long, so others use the tree meanwhile. If a commit removes one under its reader, that
// starts again, and this time keeps the tree to itself.
template <typename Places, typename T>
Task<Result<T>> Registry::read_blobs(std::function<Task<Result<Places>>()> locate,
                                     std::function<Task<Result<T>>(const Places&)> read) {
  const Operations::Scope operation(operations_);
  std::optional<Failure> unread;
  uint64_t commits_before = 0;
  for (int count = 1;; ++count) {
    const uint64_t look_count = follower_.look_count();
    auto turn = co_await tree_mutex_;
    auto places = co_await attempt_in_turn(locate, look_count);
    if (!places) co_return unless_outdated(places.failure());
    if (unread && commit_count_ == commits_before) co_return unless_outdated(*unread);
    commits_before = commit_count_;
    const Task<Result<T>> reading = read(*places);
    if (!unread) turn.reset();
    auto value = co_await reading;
    if (value || value.failure().code != proto::ERROR_CODE_INTEGRITY || count == kMaxAttempts) co_return value;
    unread = value.failure();
  }
}

// For a caller who named other code than is deployed.
Failure function_changed(std::string_view id, ByteView deployed_hash);

}  // namespace tfaas
