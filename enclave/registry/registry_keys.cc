#include "enclave/identity/provider.h"
#include "enclave/registry/entries.h"
#include "enclave/registry/registry.h"

namespace tfaas {
namespace {

// What each counts for in its provider's quota. None takes more.
constexpr uint64_t kKeyQuotaBytes = 512;

struct StoredKeys {
  proto::KeysEntry entry;
  proto::KeyList list;
};

// `asker` is the key that wants to know. If it is the first, it fills a list that was never stored.
Task<Result<StoredKeys>> read_keys(Tree* tree, Records* records, std::string provider, Bytes asker) {
  auto entry = co_await read_value<proto::KeysEntry>(tree, keys_key(provider));
  if (!entry) co_return entry.failure();
  auto stored = co_await records->read_blob(entry->keys());
  if (!stored) co_return stored.failure();
  auto list = parse_value<proto::KeyList>(*stored);
  if (!list) co_return list.failure();
  if (provider_id_of(asker) == provider) start_key_list(*list, asker);
  co_return StoredKeys{std::move(*entry), std::move(*list)};
}

void write_keys(const std::string& provider, const StoredKeys& keys, Change& change) {
  change.batch().remove_blob(keys.entry.keys());
  proto::KeysEntry entry;
  *entry.mutable_keys() = change.batch().add_blob(keys.list.SerializeAsString());
  entry.set_size_bytes(kKeyQuotaBytes * keys.list.keys_size());
  change.set(keys_key(provider), entry.SerializeAsString(),
             static_cast<int64_t>(entry.size_bytes() - keys.entry.size_bytes()));
}

void mark_revoked(ProviderKey& key) {
  key.is_revoked = true;
  if (key.on_revoked) key.on_revoked();
}

}  // namespace

Task<Result<proto::KeyList>> Registry::read_stored_keys(std::string provider) {
  auto keys = co_await read_keys(&tree_, &records_, std::move(provider), Bytes());
  if (!keys) co_return keys.failure();
  co_return std::move(keys->list);
}

Task<Result<KeyRef>> Registry::find_key(std::string provider, Bytes public_key) {
  if (!is_provider_id(provider)) co_return key_refused();
  const auto attempt = [&]() -> Task<Result<KeyRef>> {
    auto keys = co_await read_keys(&tree_, &records_, provider, public_key);
    if (!keys) co_return keys.failure();
    auto key = key_in(keys->list, provider, public_key);
    if (!key) co_return key.failure();
    key->list_place = keys->entry.keys().SerializeAsString();

    if (keys_in_use_.size() == keys_in_use_.capacity()) {
      std::erase_if(keys_in_use_, [](const auto& held) { return held.expired(); });
      keys_in_use_.reserve(2 * keys_in_use_.size());
    }
    KeyRef found = std::make_shared<ProviderKey>(std::move(*key));
    keys_in_use_.push_back(found);
    co_return found;
  };
  co_return co_await read_tree<KeyRef>(attempt);
}

Task<Result<>> Registry::review_keys() {
  for (const std::weak_ptr<ProviderKey>& held : keys_in_use_) {
    const KeyRef key = held.lock();
    if (!key || key->is_revoked) continue;
    auto entry = co_await read_value<proto::KeysEntry>(&tree_, keys_key(key->provider));
    if (entry && entry->keys().SerializeAsString() == key->list_place) continue;
    auto keys = co_await read_keys(&tree_, &records_, key->provider, key->public_key);
    if (!keys) {
      const Failure failure = co_await tree_.explain(keys.failure());
      if (failure.code != proto::ERROR_CODE_INTEGRITY) co_return failure;
    }
    if (keys && key_in(keys->list, key->provider, key->public_key)) {
      key->list_place = keys->entry.keys().SerializeAsString();
    } else {
      mark_revoked(*key);
    }
  }
  co_return Ok{};
}

Task<Result<proto::KeyList>> Registry::list_keys(KeyRef asker) {
  auto keys =
      co_await read_tree<StoredKeys>([&] { return read_keys(&tree_, &records_, asker->provider, asker->public_key); });
  if (!keys) co_return keys.failure();
  co_return std::move(keys->list);
}

Task<Result<>> Registry::create_key(KeyRef granter, proto::KeyGrant grant) {
  if (auto admitted = may_deploy(granter->provider); !admitted) co_return admitted;
  const auto attempt = [&]() -> Task<Result<>> {
    if (granter->is_revoked) co_return key_refused();
    auto keys = co_await read_keys(&tree_, &records_, granter->provider, granter->public_key);
    if (!keys) co_return keys.failure();
    const auto now_ms = static_cast<uint64_t>(to_unix_ms(clock_.now()));
    if (auto added = add_key(keys->list, *granter, grant, settings_.realm, now_ms); !added) co_return added;
    Change change(tree_, granter->provider, Records::Batch(records_));
    write_keys(granter->provider, *keys, change);
    co_return co_await commit(&change);
  };
  co_return co_await change_tree<Ok>(attempt, grant.ByteSizeLong());
}

Task<Result<>> Registry::revoke_key(KeyRef asker, std::string label) {
  if (are_commits_stopped_) co_return misdirected();
  auto revoked = co_await change_tree<Ok>([&] { return commit_revocation(asker, label); }, label.size());
  // Whatever the key had begun ends before the reply, so that its owner then sees all that it ever did.
  co_await operations_.finish_started();
  co_return revoked;
}

Task<Result<>> Registry::commit_revocation(KeyRef asker, std::string label) {
  if (asker->is_revoked) co_return key_refused();
  auto keys = co_await read_keys(&tree_, &records_, asker->provider, asker->public_key);
  if (!keys) co_return keys.failure();
  auto public_key = revoke_key_in(keys->list, label);
  if (!public_key) co_return public_key.failure();
  // Before the commit, as the host may apply one that it reports as failed. Nobody finds the key meanwhile.
  for (const std::weak_ptr<ProviderKey>& held : keys_in_use_) {
    const KeyRef key = held.lock();
    if (key && key != asker && key->provider == asker->provider && key->public_key == *public_key) mark_revoked(*key);
  }
  Change change(tree_, asker->provider, Records::Batch(records_));
  write_keys(asker->provider, *keys, change);
  auto committed = co_await commit(&change);
  // A key that revokes itself needs its rights for the next attempt.
  if (asker->public_key == *public_key && (committed || !committed.failure().is_conflict)) mark_revoked(*asker);
  co_return committed;
}

}  // namespace tfaas
