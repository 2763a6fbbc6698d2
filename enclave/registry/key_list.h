// The rules of a provider's list of keys. access.proto describes the list.
#pragma once

#include <functional>
#include <memory>

#include "enclave/base/result.h"
#include "enclave/identity/key_chain.h"

namespace tfaas {

// A key that one connection, or one envelope, has proved.
struct ProviderKey {
  std::string provider;
  Bytes public_key;
  std::string label;
  bool is_deploy_only = false;
  KeyChain chain;
  bool is_revoked = false;
  std::function<void()> on_revoked;
  // The place of the last list that was seen to have it.
  Bytes list_place;
};

using KeyRef = std::shared_ptr<ProviderKey>;

Failure key_refused();
// Of the key that a chain ends in.
std::string label_of(const KeyChain& chain);

// An empty list stands for a provider who has only its first key. This spells that out, given the key.
void start_key_list(proto::KeyList& list, ByteView first_key);
// UNAUTHORIZED unless it is in the list, and not revoked.
Result<ProviderKey> key_in(const proto::KeyList& list, const std::string& provider, ByteView public_key);
// For a key that was once in the list.
bool was_revoked(const proto::KeyList& list, ByteView public_key);
// The grant must be the granter's own.
Result<> add_key(proto::KeyList& list, const ProviderKey& granter, const proto::KeyGrant& grant, std::string_view realm,
                 uint64_t now_ms);
// Gives the key that had the label.
Result<Bytes> revoke_key_in(proto::KeyList& list, const std::string& label);
// Whether the first key gives the provider's id, and each other was granted by a full key before it.
bool is_genuine(const proto::KeyList& list, std::string_view provider, std::string_view realm);

}  // namespace tfaas
