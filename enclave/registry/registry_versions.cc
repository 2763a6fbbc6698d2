#include <algorithm>

#include "enclave/registry/history.h"
#include "enclave/registry/registry.h"
#include "enclave/registry/stored_function.h"

namespace tfaas {
namespace {

void add_summary(const proto::FunctionEntry& entry, const proto::KeyList& keys, proto::VersionList& list) {
  proto::VersionSummary& version = *list.add_versions();
  version.set_number(entry.number());
  version.set_hash(entry.summary().hash());
  version.set_deployed_at_ms(entry.summary().deployed_at_ms());
  version.set_replaced_number(entry.replaced_number());
  version.set_key_label(entry.key_label());
  version.set_is_key_revoked(was_revoked(keys, entry.public_key()));
}

}  // namespace

Task<Result<Versions>> Registry::read_own_versions(std::string provider, std::string name) {
  const std::string id = provider + "/" + std::move(name);
  auto entry = co_await read_entry(std::move(provider), id);
  if (!entry) co_return entry.failure();
  co_return co_await read_versions(&tree_, id);
}

Task<Result<proto::VersionList>> Registry::list_versions(std::string provider, std::string name) {
  co_return co_await read_tree<proto::VersionList>([&] { return read_version_list(provider, name); }, name.size());
}

Task<Result<proto::VersionList>> Registry::read_version_list(std::string provider, std::string name) {
  auto versions = co_await read_own_versions(provider, std::move(name));
  if (!versions) co_return versions.failure();
  auto keys = co_await read_stored_keys(std::move(provider));
  if (!keys) co_return keys.failure();
  proto::VersionList list;
  add_summary(versions->current, *keys, list);
  for (const proto::FunctionEntry& kept : versions->history.versions()) add_summary(kept, *keys, list);
  co_return list;
}

Task<Result<Registry::Rollback>> Registry::locate_rollback(std::string provider, proto::Rollback request) {
  auto versions = co_await read_own_versions(std::move(provider), request.name());
  if (!versions) co_return versions.failure();
  const auto is_named = [&](const proto::FunctionEntry& entry) {
    return entry.number() == request.number() && entry.summary().hash() == request.hash();
  };
  if (is_named(versions->current)) co_return Rollback{*versions, versions->current};
  const auto kept = std::ranges::find_if(versions->history.versions(), is_named);
  if (kept != versions->history.versions().end()) co_return Rollback{*versions, *kept};
  co_return Failure{proto::ERROR_CODE_NOT_FOUND,
                    "That version is not kept. See `tfaas versions " + request.name() + "`."};
}

Task<Result<>> Registry::roll_back(std::string provider, proto::Rollback request) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted;
  const Operations::Scope operation(operations_, request.ByteSizeLong());
  const auto place_in_line = co_await change_mutex_;
  const auto locate = [&] { return locate_rollback(provider, request); };
  const auto read = [this](const Rollback& found) { return read_function(&records_, found.versions.id, found.target); };
  auto function = co_await read_blobs<Rollback, Function>(locate, read);
  if (!function) co_return function.failure();
  if (!is_signed_by(*function, provider, settings_.realm)) co_return tampered("a function is not its provider's");
  if (auto held = settings_.tenancy.check_function(*function); !held) co_return held;

  const auto attempt = [&]() -> Task<Result<>> {
    auto found = co_await locate();
    if (!found) co_return found.failure();
    if (found->target.number() == found->versions.current.number()) co_return Ok{};
    *found->target.mutable_secrets() = function->manifest.secrets();
    const FunctionEntries entries{{function->id, found->target}};
    if (auto exist = co_await check_secrets_exist(&tree_, &entries); !exist) co_return exist;
    Change change(tree_, provider, Records::Batch(records_));
    restore_version(found->versions, std::move(found->target), to_unix_ms(clock_.now()), change);
    auto committed = co_await commit(&change);
    if (change.has_reached_store()) unload(function->id);
    co_return committed;
  };
  co_return co_await read_tree<Ok>(attempt);
}

Task<Result<proto::FunctionEntry>> Registry::locate_version(std::string provider, std::string name, Bytes hash) {
  auto versions = co_await read_own_versions(std::move(provider), std::move(name));
  if (!versions) co_return versions.failure();
  if (versions->current.summary().hash() == hash) co_return versions->current;
  for (const proto::FunctionEntry& kept : versions->history.versions()) {
    if (kept.summary().hash() == hash) co_return kept;
  }
  co_return function_changed(versions->id, versions->current.summary().hash());
}

}  // namespace tfaas
