#include "enclave/registry/registry.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr std::string_view kKeyPrefix = "function/";
constexpr size_t kPageSize = 256;

Bytes key_of(const std::string& id) { return Bytes(kKeyPrefix) + id; }

Failure not_visible(const std::string& provider, const std::string& id) {
  if (is_owner(provider, id)) {
    return {proto::ERROR_CODE_NOT_FOUND, "You have no function named \"" + id.substr(provider.size() + 1) +
                                             "\" on this host. Deploy it, or see `tfaas list`."};
  }
  return unauthorized(
      "This function is private, or does not exist. Call it with its owner's key, or ask its owner to "
      "deploy it with --public.");
}

Result<proto::FunctionEntry> parse_entry(const Bytes& value) {
  proto::FunctionEntry entry;
  if (!entry.ParseFromString(value)) return tampered("a function's entry is malformed");
  return entry;
}

proto::FunctionEntry store_function(const Function& function, ByteView source_map, Time now, Records::Batch& batch) {
  proto::FunctionEntry entry;
  proto::FunctionSummary& summary = *entry.mutable_summary();
  summary.set_name(function.manifest.name());
  summary.set_hash(function.hash);
  summary.set_is_public(function.manifest.is_public());
  summary.set_deployed_at_ms(static_cast<uint64_t>(to_unix_ms(now)));
  *entry.mutable_signed_manifest() = batch.add_blob(function.signed_manifest.SerializeAsString());
  *entry.mutable_code() = batch.add_blob(function.code);
  *entry.mutable_source_map() = batch.add_blob(source_map);
  return entry;
}

}  // namespace

Failure function_changed(std::string_view id, ByteView deployed_hash) {
  return {proto::ERROR_CODE_FUNCTION_CHANGED, std::string(id) + " is not the code that you named: its hash is sha256:" +
                                                  to_hex(deployed_hash) + ". Review that version before you call it."};
}

Registry::Registry(Records& records, Clock& clock, Settings settings)
    : records_(records), clock_(clock), settings_(std::move(settings)), tree_(records, Records::kRegistryPlace) {}

FunctionRef Registry::find_loaded(const std::string& provider, const std::string& id) const {
  const auto found = loaded_.find(id);
  if (found == loaded_.end() || !(found->second->manifest.is_public() || is_owner(provider, id))) return nullptr;
  return found->second;
}

bool Registry::is_loaded(const FunctionRef& function) const {
  const auto found = loaded_.find(function->id);
  return found != loaded_.end() && found->second == function;
}

Task<Result<FunctionRef>> Registry::find(std::string provider, std::string id) {
  const auto turn = co_await mutex_;
  if (FunctionRef function = find_loaded(provider, id)) co_return function;
  auto entry = co_await read_entry(provider, id);
  if (!entry) co_return entry.failure();

  const auto reading_code = records_.read_blob(entry->code());
  auto stored_manifest = co_await records_.read_blob(entry->signed_manifest());
  auto code = co_await reading_code;
  if (!stored_manifest) co_return stored_manifest.failure();
  if (!code) co_return code.failure();

  proto::SignedManifest signed_manifest;
  if (!signed_manifest.ParseFromString(*stored_manifest)) co_return tampered("a manifest is malformed");
  auto function = assemble_function(id.substr(0, id.find('/')), std::move(signed_manifest), std::move(*code));
  if (!function || function->id != id || function->hash != entry->summary().hash()) {
    co_return tampered("a function does not match its hash");
  }
  co_return loaded_[id] = std::make_shared<const Function>(std::move(*function));
}

Task<Result<proto::FunctionEntry>> Registry::read_entry(std::string provider, std::string id) {
  if (!is_function_id(id)) {
    co_return bad_input(
        "A function's id is <provider>/<name>: 32 hex digits, then 1 to 63 lower-case letters, digits "
        "and dashes.");
  }
  auto stored = co_await tree_.get(key_of(id));
  if (!stored) co_return stored.failure();
  const std::optional<Bytes>& value = *stored;
  if (!value) co_return not_visible(provider, id);
  auto entry = parse_entry(*value);
  if (entry && !entry->summary().is_public() && !is_owner(provider, id)) co_return not_visible(provider, id);
  co_return entry;
}

Result<> Registry::may_deploy(const std::string& provider) const {
  if (admission_.has_others() || admission_.providers().contains(provider)) return Ok{};
  return unauthorized("This host's operator has not admitted the provider " + provider + ". Ask them to.");
}

Task<Result<>> Registry::deploy(std::string provider, proto::Bundles bundles) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted;
  Tree::Changes changes;
  Records::Batch batch(records_);
  for (proto::Bundle& bundle : *bundles.mutable_bundles()) {
    auto function = assemble_function(provider, bundle.signed_manifest(), std::move(*bundle.mutable_code()));
    if (!function) co_return function.failure();
    if (!is_signed_by(*function, provider, settings_.realm)) {
      co_return unauthorized(function->id + " is not signed for this realm by the key that this connection proved.");
    }
    if (bundle.source_map().size() > kMaxBundleBytes)
      co_return too_large("A source map is at most 32 MiB. Import less.");
    if (crypto::sha256(bundle.source_map()) != function->manifest.source_map_sha256()) {
      co_return bad_input("The source map is not the one that its manifest names.");
    }
    const proto::FunctionEntry entry = store_function(*function, bundle.source_map(), clock_.now(), batch);
    if (!changes.emplace(key_of(function->id), entry.SerializeAsString()).second) {
      co_return bad_input("Two of these functions are named \"" + function->manifest.name() + "\". Rename one.");
    }
  }
  const auto turn = co_await mutex_;
  co_return co_await commit(std::move(changes), std::move(batch));
}

Task<Result<>> Registry::remove(std::string provider, std::string name) {
  const std::string id = provider + "/" + name;
  const auto turn = co_await mutex_;
  auto entry = co_await read_entry(provider, id);
  if (!entry) co_return entry.failure();
  Tree::Changes changes;
  changes[key_of(id)] = std::nullopt;
  co_return co_await commit(std::move(changes), Records::Batch(records_));
}

Task<Result<>> Registry::commit(Tree::Changes changes, Records::Batch batch) {
  std::vector<std::string> ids;
  for (const auto& change : changes) {
    ids.push_back(change.first.substr(kKeyPrefix.size()));
    auto stored = co_await tree_.get(change.first);
    if (!stored) co_return stored.failure();
    // An absent function reads as an entry with no blobs.
    auto replaced = parse_entry(stored->value_or(""));
    if (!replaced) co_return replaced.failure();
    batch.remove_blob(replaced->signed_manifest());
    batch.remove_blob(replaced->code());
    batch.remove_blob(replaced->source_map());
  }
  auto committed = co_await tree_.commit(std::move(changes), std::move(batch));
  // Also after a failure, as the host may have applied the commit all the same.
  for (const std::string& id : ids) {
    if (const auto unloaded = loaded_.extract(id)) settings_.on_unloaded(unloaded.mapped());
  }
  co_return committed;
}

Task<Result<proto::FunctionList>> Registry::list(std::string provider, std::string after_name) {
  const Bytes prefix = key_of(provider + "/");
  const auto turn = co_await mutex_;
  auto found = co_await tree_.scan(prefix + after_name + '\0', kPageSize + 1);
  if (!found) co_return found.failure();
  std::erase_if(*found, [&](const proto::TreeEntry& stored) { return !stored.key().starts_with(prefix); });

  proto::FunctionList page;
  page.set_has_more(found->size() > kPageSize);
  if (page.has_more()) found->pop_back();
  for (const proto::TreeEntry& stored : *found) {
    auto entry = parse_entry(stored.value());
    if (!entry) co_return entry.failure();
    *page.add_functions() = entry->summary();
  }
  co_return page;
}

Task<Result<Bytes>> Registry::source_map(std::string provider, std::string name, Bytes hash) {
  const std::string id = provider + "/" + name;
  const auto turn = co_await mutex_;
  auto entry = co_await read_entry(provider, id);
  if (!entry) co_return entry.failure();
  if (entry->summary().hash() != hash) co_return function_changed(id, entry->summary().hash());
  co_return co_await records_.read_blob(entry->source_map());
}

}  // namespace tfaas
