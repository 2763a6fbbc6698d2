#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/registry/registry.h"

namespace tfaas {
namespace {

constexpr size_t kGeneratedBytes = 32;
// What a secret's entry and record cost besides its name and value, so that a quota also bounds empty ones.
constexpr size_t kSecretOverheadBytes = 256;

Failure malformed_secret_name() {
  return bad_input("A secret's name is 1 to 128 letters, digits and underscores, with no digit first.");
}

Failure would_lose(const proto::SecretSummary& secret) {
  const std::string state = secret.is_generated() ? " was generated in the enclave" : " already exists";
  return bad_input("Nothing changed: the secret " + secret.name() + state +
                   ", and replacing it would lose its value for good. Use another name, or pass --yes (`overwrite` in "
                   "the SDK).");
}

proto::SecretEntry store_secret(const std::string& name, ByteView value, Time now, Records::Batch& batch) {
  proto::SecretEntry entry;
  entry.mutable_summary()->set_name(name);
  entry.mutable_summary()->set_changed_at_ms(static_cast<uint64_t>(to_unix_ms(now)));
  *entry.mutable_value() = batch.add_blob(value);
  entry.set_size_bytes(name.size() + value.size() + kSecretOverheadBytes);
  return entry;
}

}  // namespace

Task<Result<>> Registry::set_secrets(std::string provider, proto::SecretValues secrets, bool overwrites_generated) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted;
  if (secrets.values().empty()) co_return Ok{};
  if (secrets.values().size() > kMaxSecretsPerChange) co_return too_large("Set at most 1,000 secrets at once.");
  const size_t size_bytes = secrets.ByteSizeLong();
  if (auto room = check_room_to_wait(size_bytes); !room) co_return room;
  const Operations::Scope operation(operations_, size_bytes);
  SecretEntries entries;
  Records::Batch batch(records_);
  for (const auto& [name, value] : secrets.values()) {
    if (!is_secret_name(name)) co_return malformed_secret_name();
    if (value.size() > kMaxSecretBytes) co_return too_large("The secret " + name + " is past 64 KiB. Shorten it.");
    entries[name] = store_secret(name, value, clock_.now(), batch);
  }
  co_return co_await change_secrets(std::move(provider), std::move(entries), overwrites_generated, std::move(batch));
}

Task<Result<>> Registry::generate_secret(std::string provider, proto::GenerateSecret request) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted;
  if (!is_secret_name(request.name())) co_return malformed_secret_name();
  const Operations::Scope operation(operations_);
  SecretEntries entries;
  Records::Batch batch(records_);
  proto::SecretEntry& entry = entries[request.name()];
  entry = store_secret(request.name(), to_hex(crypto::random_bytes(kGeneratedBytes)), clock_.now(), batch);
  entry.mutable_summary()->set_is_generated(true);
  co_return co_await change_secrets(std::move(provider), std::move(entries), request.overwrites(), std::move(batch));
}

Task<Result<>> Registry::remove_secret(std::string provider, std::string name) {
  if (are_commits_stopped_) co_return misdirected();
  if (!is_secret_name(name)) co_return malformed_secret_name();
  const Operations::Scope operation(operations_);
  SecretEntries entries;
  entries[name] = {};
  co_return co_await change_secrets(std::move(provider), std::move(entries), true, Records::Batch(records_));
}

Task<Result<>> Registry::change_secrets(std::string provider, SecretEntries entries, bool may_lose_values,
                                        Records::Batch batch) {
  co_return co_await change_tree<Ok>(
      [&] { return commit_secrets(provider, entries, may_lose_values, for_attempt(batch)); });
}

Task<Result<>> Registry::commit_secrets(std::string provider, SecretEntries entries, bool may_lose_values,
                                        Records::Batch batch) {
  Change change(tree_, provider, std::move(batch));
  for (const auto& [name, entry] : entries) {
    auto before = co_await read_value<proto::SecretEntry>(&tree_, secret_key(provider, name));
    if (!before) co_return before.failure();
    if (!entry.has_summary() && !before->has_summary()) {
      co_return Failure{proto::ERROR_CODE_NOT_FOUND,
                        "You have no secret named " + name + " on this host. See `tfaas secret list`."};
    }
    // Only setting a value in place of one that was set is routine.
    const bool is_loss = before->has_summary() && (before->summary().is_generated() || entry.summary().is_generated());
    if (is_loss && !may_lose_values) co_return would_lose(before->summary());
    change.batch().remove_blob(before->value());
    change.replace(secret_key(provider, name), *before, entry);
  }

  auto committed = co_await commit(&change);
  if (!change.has_reached_store()) co_return committed;
  const auto is_changed = [&](const std::string& name) { return entries.contains(name); };
  for (const std::string& id : loaded_.ids_of(provider)) {
    // One that is still loading may be about to read them.
    const FunctionRef function = loaded_.find(id);
    if (!function || std::ranges::any_of(function->manifest.secrets(), is_changed)) unload(id);
  }
  co_return committed;
}

Task<Result<proto::SecretList>> Registry::list_secrets(std::string provider, std::string after_name) {
  auto found = co_await read_tree<Page<proto::SecretEntry>>(
      [&] { return read_page<proto::SecretEntry>(&tree_, secret_key(provider, ""), after_name); });
  if (!found) co_return found.failure();
  proto::SecretList page;
  page.set_has_more(found->has_more);
  for (const proto::SecretEntry& entry : found->entries) *page.add_secrets() = entry.summary();
  co_return page;
}

}  // namespace tfaas
