// A provider's id comes from its first key. Each further key has a chain of grants that leads to it from that one.
#pragma once

#include "enclave/base/bytes.h"
#include "tfaas/manifest.pb.h"

namespace tfaas {

using KeyChain = google::protobuf::RepeatedPtrField<proto::KeyGrant>;

inline constexpr int kMaxKeyChainLength = 32;

// Whether its granter's key signed it, for this provider in this realm.
bool is_signed_grant(const proto::KeyGrant& grant, std::string_view provider, std::string_view realm);

// Whether the key is, or once was, the provider's. Revocation ends what a key may do, and not what it has signed.
bool is_key_of(std::string_view provider, ByteView public_key, const KeyChain& chain, std::string_view realm);

}  // namespace tfaas
