#include "enclave/registry/key_list.h"

#include <algorithm>
#include <set>

#include "enclave/crypto/signing_key.h"
#include "enclave/identity/names.h"
#include "enclave/identity/provider.h"

namespace tfaas {
namespace {

constexpr std::string_view kFirstKeyLabel = "first";
constexpr int kMaxKeyRecords = 128;

const proto::KeyRecord* record_of(const proto::KeyList& list, ByteView public_key) {
  const auto found =
      std::ranges::find_if(list.keys(), [&](const auto& record) { return record.grant().public_key() == public_key; });
  return found == list.keys().end() ? nullptr : &*found;
}

auto find_label(proto::KeyList& list, const std::string& label) {
  return std::ranges::find_if(*list.mutable_keys(), [&](const proto::KeyRecord& record) {
    return !record.is_revoked() && record.grant().label() == label;
  });
}

void drop_needless_records(proto::KeyList& list) {
  std::set<Bytes> granters;
  for (int i = list.keys_size() - 1; i > 0; --i) {
    const proto::KeyRecord& record = list.keys(i);
    if (record.is_revoked() && !granters.contains(record.grant().public_key())) {
      list.mutable_keys()->DeleteSubrange(i, 1);
    } else {
      granters.insert(record.grant().granter_key());
    }
  }
}

}  // namespace

Failure key_refused() {
  return unauthorized(
      "This key was revoked, or was not created on this host. Use another of the provider's keys, or have its holder "
      "run `tfaas key create`.");
}

std::string label_of(const KeyChain& chain) {
  return chain.empty() ? std::string(kFirstKeyLabel) : chain.rbegin()->label();
}

void start_key_list(proto::KeyList& list, ByteView first_key) {
  if (!list.keys().empty()) return;
  proto::KeyGrant& first = *list.add_keys()->mutable_grant();
  first.set_public_key(first_key);
  first.set_label(kFirstKeyLabel);
}

Result<ProviderKey> key_in(const proto::KeyList& list, const std::string& provider, ByteView public_key) {
  const proto::KeyRecord* record = record_of(list, public_key);
  if (record == nullptr || record->is_revoked()) return key_refused();
  ProviderKey key{.provider = provider,
                  .public_key = Bytes(public_key),
                  .label = record->grant().label(),
                  .is_deploy_only = record->grant().is_deploy_only()};
  // Each key comes after its granter, so one pass from the end finds them all.
  ByteView wanted = public_key;
  for (int i = list.keys_size() - 1; i > 0; --i) {
    const proto::KeyGrant& grant = list.keys(i).grant();
    if (grant.public_key() != wanted) continue;
    *key.chain.Add() = grant;
    wanted = grant.granter_key();
  }
  std::reverse(key.chain.pointer_begin(), key.chain.pointer_end());
  return key;
}

bool was_revoked(const proto::KeyList& list, ByteView public_key) {
  const proto::KeyRecord* record = record_of(list, public_key);
  return record == nullptr ? !list.keys().empty() : record->is_revoked();
}

Result<> add_key(proto::KeyList& list, const ProviderKey& granter, const proto::KeyGrant& grant, std::string_view realm,
                 uint64_t now_ms) {
  if (!is_function_name(grant.label()))
    return bad_input("A key's label is 1 to 63 lower-case letters, digits and dashes.");
  if (grant.label() == kFirstKeyLabel || find_label(list, grant.label()) != list.mutable_keys()->end())
    return bad_input("The label \"" + grant.label() + "\" is taken. Choose another, or see `tfaas key list`.");
  if (!grant.unknown_fields().empty() || !crypto::is_public_key(grant.public_key()) ||
      record_of(list, grant.public_key()) != nullptr) {
    return bad_input("The new key is malformed, or is one of yours already. Use `tfaas key create`.");
  }
  if (grant.granter_key() != granter.public_key || !is_signed_grant(grant, granter.provider, realm))
    return unauthorized("The new key is not granted, for this realm, by the key that this connection proved.");
  if (list.keys_size() >= kMaxKeyRecords) return too_large("A provider has at most 128 keys. Revoke one first.");
  if (granter.chain.size() >= kMaxKeyChainLength)
    return too_large("This key is 32 generations from the first, which is the limit. Create keys with an older one.");

  proto::KeyRecord& record = *list.add_keys();
  *record.mutable_grant() = grant;
  record.set_created_at_ms(now_ms);
  record.set_created_by(granter.label);
  return Ok{};
}

Result<Bytes> revoke_key_in(proto::KeyList& list, const std::string& label) {
  const auto record = find_label(list, label);
  if (record == list.mutable_keys()->end())
    return Failure{proto::ERROR_CODE_NOT_FOUND, "You have no key with that label on this host. See `tfaas key list`."};
  const auto is_other_full_key = [&](const proto::KeyRecord& other) {
    return &other != &*record && !other.is_revoked() && !other.grant().is_deploy_only();
  };
  if (std::ranges::none_of(list.keys(), is_other_full_key)) {
    return bad_input("\"" + label +
                     "\" is your last full key, and nobody could manage your functions without it. Run `tfaas key "
                     "create` first.");
  }
  record->set_is_revoked(true);
  Bytes public_key = record->grant().public_key();
  drop_needless_records(list);
  return public_key;
}

bool is_genuine(const proto::KeyList& list, std::string_view provider, std::string_view realm) {
  if (list.keys().empty() || provider_id_of(list.keys(0).grant().public_key()) != provider) return false;
  std::set<Bytes> full_keys{list.keys(0).grant().public_key()};
  for (int i = 1; i < list.keys_size(); ++i) {
    const proto::KeyGrant& grant = list.keys(i).grant();
    if (!full_keys.contains(grant.granter_key()) || !is_signed_grant(grant, provider, realm)) return false;
    if (!grant.is_deploy_only()) full_keys.insert(grant.public_key());
  }
  return true;
}

}  // namespace tfaas
