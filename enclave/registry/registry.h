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
#include "enclave/registry/history.h"
#include "enclave/registry/key_list.h"
#include "enclave/registry/loaded_functions.h"
#include "enclave/registry/operations.h"
#include "enclave/registry/stored_secrets.h"
#include "enclave/registry/tenancy.h"
#include "enclave/replay/recordings.h"
#include "enclave/storage/tree.h"

namespace tfaas {

class Registry : private Anchors {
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

  void admit(proto::Admission admission);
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
  };

  template <typename Places, typename T>
  Task<Result<T>> read_blobs(std::function<Task<Result<Places>>()> locate,
                             std::function<Task<Result<T>>(const Places&)> read);
  Task<Result<FunctionRef>> load(std::string id, FunctionPlaces places);
  Task<Result<FunctionRef>> load_jwt_rules(std::string id, proto::FunctionEntry entry);
  void unload(const std::string& id);
  Task<Result<proto::RecordingAnchor>> read_anchor(std::string id) override;
  Task<Result<>> commit_anchors(ById anchors) override;
  // A change outlives a connection that closes, so the limits on connections do not bound those that wait.
  [[nodiscard]] Result<> check_room_to_wait(size_t size_bytes) const;
  // In these two, an empty entry removes its function or secret.
  Task<Result<>> commit_functions(std::string provider, FunctionEntries entries, Records::Batch batch);
  Task<Result<>> commit_secrets(std::string provider, SecretEntries entries, bool may_lose_values,
                                Records::Batch batch);

  Task<Result<>> commit_revocation(KeyRef asker, std::string label);
  // Whoever commits the change has the turn at the tree, so nobody learns these tokens again before that.
  Task<Result<>> drop_tokens(std::string function_id, Change* change);
  void drop_token(const std::string& qualified_id, Change& change);

  // These six need the turn at the tree.
  Task<Result<proto::KeyList>> read_stored_keys(std::string provider);
  Task<Result<proto::FunctionEntry>> read_entry(std::string provider, std::string id);
  Task<Result<Versions>> read_own_versions(std::string provider, std::string name);
  Task<Result<FunctionPlaces>> locate_function(std::string provider, std::string id);
  Task<Result<proto::FunctionEntry>> locate_version(std::string provider, std::string name, Bytes hash);
  Task<Result<>> commit(Change* change);

  // These two need the turn at the tree. An empty entry stands for no domain.
  Task<Result<SiteRef>> load_site(std::string provider, Bytes key);
  Task<Result<>> commit_domain(std::string provider, Bytes key, proto::DomainEntry before, proto::DomainEntry after,
                               Records::Batch batch);

  Records& records_;
  Clock& clock_;
  Settings settings_;
  proto::Admission admission_;
  Grants grants_;
  std::optional<proto::Checkpoint> checkpoint_;
  Tree tree_;
  TaskMutex tree_mutex_;
  // Changes queue here first, so that a reader waits for one of them at most.
  TaskMutex change_mutex_;
  uint64_t commit_count_ = 0;
  bool are_commits_stopped_ = false;
  Operations operations_;
  Logs logs_{records_, clock_};
  Recordings recordings_{records_, clock_, *this};
  LoadedFunctions loaded_;
  BoundedMap<proto::TokenEntry> known_tokens_{8 * kMiB};
  BoundedMap<FunctionRef> jwt_rules_{4 * kMiB};  // By id and hash.
  std::vector<std::weak_ptr<ProviderKey>> keys_in_use_;
  SiteCache sites_;
};

// For a caller who named other code than is deployed.
Failure function_changed(std::string_view id, ByteView deployed_hash);

}  // namespace tfaas
