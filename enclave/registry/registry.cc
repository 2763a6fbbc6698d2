#include "enclave/registry/registry.h"

#include "enclave/access/bearer.h"
#include "enclave/base/limits.h"
#include "enclave/registry/checkpoint.h"
#include "enclave/registry/code_cache.h"
#include "enclave/registry/entries.h"
#include "enclave/registry/quota.h"
#include "enclave/registry/stored_function.h"

namespace tfaas {
namespace {

// A deploy lets others have a turn after about a millisecond's work. A signature costs as much as 64 KiB of code.
constexpr size_t kDeployTurnBytes = kMiB;
constexpr size_t kSignatureCostBytes = 64 * kKiB;
// Room for short deploys beside the longest.
constexpr size_t kSpareDeployBytes = 32 * kMiB;

Failure not_visible(const std::string& provider, const std::string& id) {
  if (is_owner(provider, id)) {
    return {proto::ERROR_CODE_NOT_FOUND, "You have no function named \"" + id.substr(provider.size() + 1) +
                                             "\" on this host. Deploy it, or see `tfaas list`."};
  }
  return unauthorized(
      "This function is private, or does not exist. Call it with a token or a full key of its owner's, or ask its "
      "owner to deploy it with --public.");
}

Failure malformed_id() {
  return bad_input(
      "A function's id is <provider>/<name>: 32 hex digits, then 1 to 63 lower-case letters, digits and dashes.");
}

}  // namespace

Failure function_changed(std::string_view id, ByteView deployed_hash) {
  return {proto::ERROR_CODE_FUNCTION_CHANGED, std::string(id) + " is not the code that you named: its hash is sha256:" +
                                                  to_hex(deployed_hash) + ". Review that version before you call it."};
}

Registry::Registry(Records& records, Clock& clock, Settings settings)
    : records_(records),
      clock_(clock),
      settings_(std::move(settings)),
      grants_(settings_.realm_names),
      tree_(records, Records::kRegistryPlace, [this](const Tree::Version& head) {
        checkpoint_ = make_checkpoint(settings_.checkpoint_key, head);
        ++commit_count_;
        follower_.on_head();
      }) {}

FunctionRef Registry::find_loaded(const std::string& provider, const std::string& id) const {
  FunctionRef function = follower_.may_trust_memory() ? loaded_.find(id) : nullptr;
  return function && (function->manifest.is_public() || is_owner(provider, id)) ? std::move(function) : nullptr;
}

Task<Result<FunctionRef>> Registry::find(std::string provider, std::string id) {
  return read_blobs<FunctionPlaces, FunctionRef>(
      [this, provider = std::move(provider), id] { return locate_function(provider, id); },
      [this, id](const FunctionPlaces& places) {
        return loaded_.load(id, places.origin(), [&] { return load(id, places); });
      });
}

Task<Result<Registry::FunctionPlaces>> Registry::locate_function(std::string provider, std::string id) {
  auto entry = co_await read_entry(std::move(provider), id);
  if (!entry) co_return entry.failure();
  auto secrets = co_await locate_secrets(&tree_, std::move(id), &*entry);
  if (!secrets) co_return secrets.failure();
  co_return FunctionPlaces{std::move(*entry), std::move(*secrets)};
}

Task<Result<FunctionRef>> Registry::load(std::string id, FunctionPlaces places) {
  const auto reading_secrets = read_secrets(&records_, std::move(places.secrets));
  const auto reading_function = read_function(&records_, id, places.entry);
  CodeCache code_cache;
  if (places.entry.size_bytes() >= kLeastCachedBundleBytes) {
    CodeCacheKey key{settings_.measurement, std::move(id), places.entry.summary().hash()};
    code_cache = co_await read_code_cache(&records_, std::move(key));
  }
  auto function = co_await reading_function;
  auto secrets = co_await reading_secrets;
  if (!function) co_return function.failure();
  if (!secrets) co_return secrets.failure();
  if (auto held = settings_.tenancy.check_function(*function); !held) co_return held.failure();
  function->secrets = std::move(*secrets);
  function->code_cache = std::move(code_cache);
  co_return std::make_shared<const Function>(std::move(*function));
}

Task<Ok> Registry::keep_code_cache(FunctionRef function) {
  if (are_commits_stopped_) co_return Ok{};
  const Operations::Scope operation(operations_);
  // So that it cannot land after the function's removal.
  const auto place_in_line = co_await change_mutex_;
  if (!is_loaded(function)) co_return Ok{};
  Records::Batch batch(records_);
  put_code_cache({settings_.measurement, function->id, function->hash}, *function->code_cache, batch);
  [[maybe_unused]] const auto ignored = co_await records_.commit(std::move(batch));
  co_return Ok{};
}

Task<Result<FunctionRef>> Registry::find_jwt_rules(std::string id) {
  return read_blobs<proto::FunctionEntry, FunctionRef>(
      [this, id] { return read_entry(std::string(provider_of(id)), id); },
      [this, id](const auto& entry) { return load_jwt_rules(id, entry); });
}

Task<Result<FunctionRef>> Registry::load_jwt_rules(std::string id, proto::FunctionEntry entry) {
  if (!entry.admits_jwts()) co_return bearer_refused();
  const Bytes name = id + entry.summary().hash();
  if (const FunctionRef* known = jwt_rules_.find(name)) co_return *known;
  auto stored = co_await records_.read_blob(entry.signed_manifest());
  if (!stored) co_return stored.failure();
  auto signed_manifest = parse_value<proto::SignedManifest>(*stored);
  if (!signed_manifest) co_return signed_manifest.failure();
  auto manifest = parse_value<proto::Manifest>(signed_manifest->manifest());
  if (!manifest) co_return manifest.failure();

  const auto rules = std::make_shared<Function>(Function{.id = std::move(id), .hash = entry.summary().hash()});
  *rules->manifest.mutable_jwt() = manifest->jwt();
  *rules->manifest.mutable_ca_certs() = manifest->ca_certs();
  const size_t part_count =
      4 + manifest->jwt().keys_size() + manifest->jwt().audiences_size() + manifest->ca_certs_size();
  jwt_rules_.put(name, rules, rules->manifest.ByteSizeLong() + 256 * part_count);
  co_return FunctionRef(rules);
}

void Registry::unload(const std::string& id) {
  if (const FunctionRef unloaded = loaded_.forget(id)) settings_.on_unloaded(unloaded);
}

Task<Result<Bytes>> Registry::source_map(std::string provider, std::string name, Bytes hash) {
  return read_blobs<proto::FunctionEntry, Bytes>(
      [this, provider = std::move(provider), name = std::move(name), hash = std::move(hash)] {
        return locate_version(provider, name, hash);
      },
      [this](const proto::FunctionEntry& entry) { return records_.read_blob(entry.source_map()); });
}

Task<Result<Function>> Registry::read_version(std::string provider, std::string name, Bytes hash) {
  const std::string id = provider + "/" + name;
  return read_blobs<proto::FunctionEntry, Function>(
      [this, provider = std::move(provider), name = std::move(name), hash = std::move(hash)] {
        return locate_version(provider, name, hash);
      },
      [this, id](const proto::FunctionEntry& entry) { return read_function(&records_, id, entry); });
}

Task<Result<proto::FunctionEntry>> Registry::read_entry(std::string provider, std::string id) {
  if (!is_function_id(id)) co_return malformed_id();
  auto entry = co_await read_value<proto::FunctionEntry>(&tree_, function_key(id));
  if (!entry) co_return entry;
  if (!entry->has_summary() || !(entry->summary().is_public() || is_owner(provider, id))) {
    co_return not_visible(provider, id);
  }
  co_return entry;
}

Task<Result<proto::FunctionList>> Registry::list(std::string provider, std::string after_name) {
  auto found = co_await read_tree<Page<proto::FunctionEntry>>(
      [&] { return read_page<proto::FunctionEntry>(&tree_, function_key(provider + "/"), after_name); });
  if (!found) co_return found.failure();
  proto::FunctionList page;
  page.set_has_more(found->has_more);
  for (const proto::FunctionEntry& entry : found->entries) *page.add_functions() = entry.summary();
  co_return page;
}

Task<Result<>> Registry::check(proto::Checkpoint checkpoint) {
  auto version = open_checkpoint(settings_.checkpoint_key, checkpoint);
  if (!version) co_return version.failure();
  // The usual case, which need not wait for a commit.
  if (checkpoint_ && checkpoint_->head_sha256() == version->head_sha256 && follower_.may_trust_memory()) co_return Ok{};

  auto is_in_history = co_await read_tree<bool>([&] { return tree_.extends(*version); });
  if (!is_in_history) co_return is_in_history.failure();
  if (*is_in_history) co_return Ok{};
  co_return Failure{proto::ERROR_CODE_INTEGRITY,
                    "This host's registry was rolled back or forked: it lacks change " +
                        std::to_string(version->sequence) +
                        ", which this client has seen. It may serve functions that were replaced or deleted. Ask the "
                        "operator whether the store was restored from a copy."};
}

void Registry::admit(proto::Admission admission) {
  admission_ = std::move(admission);
  grants_.replace(admission_);
}

Task<Ok> Registry::stop_commits() {
  are_commits_stopped_ = true;
  return operations_.finish_started();
}

Result<> Registry::may_deploy(const std::string& provider) const {
  if (are_commits_stopped_) return misdirected();
  if (auto tenant = settings_.tenancy.check_provider(provider); !tenant) return tenant;
  if (auto quota = quota_of(admission_, provider); !quota) return quota.failure();
  return Ok{};
}

Result<> Registry::check_room_to_wait(size_t size_bytes) const {
  if (operations_.held_bytes() + size_bytes <= kMaxDeployBytes + kSpareDeployBytes) return Ok{};
  return Failure{proto::ERROR_CODE_OVERLOADED, "This host is busy with other deploys. Try again shortly."};
}

Task<Result<>> Registry::deploy(std::string provider, proto::Bundles bundles) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted;
  const size_t size_bytes = bundles.ByteSizeLong();
  if (auto room = check_room_to_wait(size_bytes); !room) co_return room;
  const Operations::Scope operation(operations_, size_bytes);
  FunctionEntries entries;
  Records::Batch batch(records_);
  size_t turn_bytes = 0;
  for (proto::Bundle& bundle : *bundles.mutable_bundles()) {
    if (turn_bytes >= kDeployTurnBytes) {
      turn_bytes = 0;
      co_await records_.yield();
    }
    auto function = open_bundle(bundle, provider, settings_.realm);
    if (!function) co_return function.failure();
    if (auto held = settings_.tenancy.check_function(*function); !held) co_return held;
    if (auto fits = settings_.check_config(function->manifest); !fits) co_return fits;
    const Bytes source_map = std::move(*bundle.mutable_source_map());
    const auto [added, is_new] =
        entries.emplace(function->id, store_function(*function, source_map, clock_.now(), batch));
    if (!is_new)
      co_return bad_input("Two of these functions are named \"" + function->manifest.name() + "\". Rename one.");
    turn_bytes += added->second.size_bytes() + kSignatureCostBytes * (1 + bundle.signed_manifest().key_chain_size());
  }
  // It would count against no quota, and yet lengthen the history.
  if (entries.empty()) co_return Ok{};
  co_return co_await change_tree<Ok>([&] { return commit_functions(provider, entries, for_attempt(batch)); });
}

Task<Result<>> Registry::remove(std::string provider, std::string name) {
  if (are_commits_stopped_) co_return misdirected();
  FunctionEntries entries;
  entries[provider + "/" + name] = {};
  if (!is_function_id(entries.begin()->first)) co_return malformed_id();
  const Operations::Scope operation(operations_);
  const std::string id = entries.begin()->first;
  // A conflict may be about the journals in the batch, so it starts all of the removal over.
  const auto commit_removal = [&](Records::Batch batch) -> Task<Result<>> {
    const auto place_in_line = co_await change_mutex_;
    const uint64_t look_count = follower_.look_count();
    const auto turn = co_await tree_mutex_;
    if (auto current = co_await follower_.catch_up(look_count); !current) co_return current;
    co_return co_await commit_functions(provider, entries, std::move(batch));
  };
  const auto remove_rest = [&](Records::Batch batch) {
    return recordings_.remove(id, std::move(batch), commit_removal);
  };
  auto removed = co_await until_no_conflict<Ok>([&] { return logs_.remove(id, remove_rest); }, max_attempts());
  if (removed) settings_.on_deleted(id);
  if (removed) states_.sweep();
  co_return removed;
}

Task<Result<>> Registry::commit_functions(std::string provider, FunctionEntries entries, Records::Batch batch) {
  if (auto found = co_await check_secrets_exist(&tree_, &entries); !found) co_return found;
  Change change(tree_, provider, std::move(batch));
  for (const auto& [id, entry] : entries) {
    auto versions = co_await read_versions(&tree_, id);
    if (!versions) co_return versions.failure();
    if (entry.has_summary()) {
      deploy_version(*versions, entry, change);
    } else {
      if (!versions->current.has_summary()) co_return not_visible(provider, id);
      remove_versions(*versions, change);
      if (auto dropped = co_await drop_tokens(id, &change); !dropped) co_return dropped;
      if (auto dropped = co_await drop_states(id, &change); !dropped) co_return dropped;
    }
  }
  auto committed = co_await commit(&change);
  if (!change.has_reached_store()) co_return committed;
  for (const auto& changed : entries) unload(changed.first);
  co_return committed;
}

Task<Result<>> Registry::commit(Change* change) {
  auto committed = co_await change->commit(&admission_);
  ++commit_count_;
  co_return committed;
}

}  // namespace tfaas
