#include "enclave/registry/registry.h"

#include "enclave/base/limits.h"
#include "enclave/registry/checkpoint.h"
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
      "This function is private, or does not exist. Call it with its owner's key, or ask its owner to "
      "deploy it with --public.");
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
      tree_(records, Records::kRegistryPlace,
            [this](const Tree::Version& head) { checkpoint_ = make_checkpoint(settings_.checkpoint_key, head); }) {}

FunctionRef Registry::find_loaded(const std::string& provider, const std::string& id) const {
  FunctionRef function = loaded_.find(id);
  return function && (function->manifest.is_public() || is_owner(provider, id)) ? std::move(function) : nullptr;
}

Task<Result<FunctionRef>> Registry::find(std::string provider, std::string id) {
  return read_blobs<FunctionRef>(std::move(provider), id, [this, id](const proto::FunctionEntry& entry) {
    return loaded_.load(id, [&] { return load(id, entry); });
  });
}

Task<Result<FunctionRef>> Registry::load(std::string id, proto::FunctionEntry entry) {
  auto function = co_await read_function(&records_, std::move(id), std::move(entry));
  if (!function) co_return function.failure();
  if (auto held = settings_.tenancy.check_function(*function); !held) co_return held.failure();
  co_return std::make_shared<const Function>(std::move(*function));
}

Task<Result<Bytes>> Registry::source_map(std::string provider, std::string name, Bytes hash) {
  const std::string id = provider + "/" + std::move(name);
  return read_blobs<Bytes>(std::move(provider), id, [this, id, hash = std::move(hash)](const auto& entry) {
    if (entry.summary().hash() == hash) return records_.read_blob(entry.source_map());
    Task<Result<Bytes>> refusal;
    refusal.resolve(function_changed(id, entry.summary().hash()));
    return refusal;
  });
}

// Blobs can be long, so others use the tree meanwhile. If a commit removes one under its reader, that
// starts again, and this time keeps the tree to itself.
template <typename T>
Task<Result<T>> Registry::read_blobs(std::string provider, std::string id, BlobReader<T> read) {
  const Operations::Scope operation(operations_);
  for (bool is_retry = false;; is_retry = true) {
    auto turn = co_await tree_mutex_;
    auto entry = co_await read_entry(provider, id);
    if (!entry) co_return entry.failure();
    const uint64_t commits_before = commit_count_;
    const Task<Result<T>> reading = read(*entry);
    if (!is_retry) turn.reset();
    auto value = co_await reading;
    if (value || commit_count_ == commits_before) co_return value;
  }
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
  const Operations::Scope operation(operations_);
  const auto turn = co_await tree_mutex_;
  auto found = co_await read_page<proto::FunctionEntry>(&tree_, function_key(provider + "/"), std::move(after_name));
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
  if (checkpoint_ && checkpoint_->head_sha256() == version->head_sha256) co_return Ok{};

  const Operations::Scope operation(operations_);
  const auto turn = co_await tree_mutex_;
  auto is_in_history = co_await tree_.extends(*version);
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

Task<Result<>> Registry::deploy(std::string provider, proto::Bundles bundles) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted;
  // A deploy outlives a connection that closes, so the limits on connections do not bound these.
  const size_t size_bytes = bundles.ByteSizeLong();
  if (operations_.held_bytes() + size_bytes > kMaxDeployBytes + kSpareDeployBytes) {
    co_return Failure{proto::ERROR_CODE_OVERLOADED, "This host is busy with other deploys. Try again shortly."};
  }
  const Operations::Scope operation(operations_, size_bytes);
  Entries entries;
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
    const Bytes source_map = std::move(*bundle.mutable_source_map());
    const auto [added, is_new] =
        entries.emplace(function->id, store_function(*function, source_map, clock_.now(), batch));
    if (!is_new)
      co_return bad_input("Two of these functions are named \"" + function->manifest.name() + "\". Rename one.");
    turn_bytes += added->second.size_bytes() + kSignatureCostBytes;
  }
  // It would count against no quota, and yet lengthen the history.
  if (entries.empty()) co_return Ok{};
  co_return co_await commit(std::move(provider), std::move(entries), std::move(batch));
}

Task<Result<>> Registry::remove(std::string provider, std::string name) {
  if (are_commits_stopped_) co_return misdirected();
  Entries entries;
  entries[provider + "/" + name] = {};
  if (!is_function_id(entries.begin()->first)) co_return malformed_id();
  const Operations::Scope operation(operations_);
  const std::string id = entries.begin()->first;
  auto removed =
      co_await logs_.remove(id, [&](Records::Batch batch) { return commit(provider, entries, std::move(batch)); });
  if (removed) settings_.on_deleted(id);
  co_return removed;
}

Task<Result<>> Registry::commit(std::string provider, Entries entries, Records::Batch batch) {
  const auto place_in_line = co_await change_mutex_;
  const auto turn = co_await tree_mutex_;
  auto usage_before = co_await read_value<proto::ProviderUsage>(&tree_, usage_key(provider));
  if (!usage_before) co_return usage_before.failure();

  proto::ProviderUsage usage = *usage_before;
  Tree::Changes changes;
  bool is_deploy = false;
  for (const auto& [id, entry] : entries) {
    auto replaced = co_await read_value<proto::FunctionEntry>(&tree_, function_key(id));
    if (!replaced) co_return replaced.failure();
    if (!entry.has_summary() && !replaced->has_summary()) co_return not_visible(provider, id);
    is_deploy |= entry.has_summary();
    remove_function(*replaced, batch);
    recount(usage, *replaced, entry);
    changes[function_key(id)] = value_unless_empty(entry);
  }
  changes[usage_key(provider)] = value_unless_empty(usage);
  if (is_deploy) {
    if (auto fits = check_quota(admission_, provider, *usage_before, usage); !fits) co_return fits;
  }

  auto committed = co_await tree_.commit(std::move(changes), std::move(batch));
  // Also after a failure, as the host may have applied the commit all the same.
  ++commit_count_;
  for (const auto& changed : entries) {
    if (const FunctionRef unloaded = loaded_.forget(changed.first)) settings_.on_unloaded(unloaded);
  }
  co_return committed;
}

}  // namespace tfaas
