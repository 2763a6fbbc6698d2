#pragma once

#include <string>

#include "enclave/crypto/hpke.h"
#include "enclave/crypto/signing_key.h"
#include "enclave/platform/platform.h"
#include "tfaas/attestation.pb.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

inline constexpr ByteView kClaimsLabel = "tfaas/1 claims";

// What a node key signs to show that it is at one end of a channel.
Bytes channel_binding(ByteView nonce, ByteView exporter);

// This run's node key, and the quote that ties it to the runtime and the realm. One quote serves every
// connection, as a signature by the node key makes each use of it fresh.
class Attester {
 public:
  Attester(const Platform& platform, const proto::RealmSecrets& realm, std::string_view engine);

  [[nodiscard]] proto::Evidence evidence_for(ByteView nonce, ByteView exporter) const;
  // For what the node key signs to be checked later, on no channel.
  [[nodiscard]] proto::Evidence evidence() const;
  [[nodiscard]] bool has_collateral() const { return platform_.collateral().has_value(); }
  [[nodiscard]] Bytes sign(ByteView transcript) const { return node_key_.sign(transcript); }
  [[nodiscard]] const Bytes& quote() const { return unbound_evidence_.quote(); }
  [[nodiscard]] const proto::Claims& claims() const { return claims_; }
  [[nodiscard]] const std::string& realm() const { return claims_.realm(); }
  // The realm's, which the claims name.
  [[nodiscard]] const crypto::HpkeRecipient& envelope_key() const { return envelope_key_; }

 private:
  const Platform& platform_;
  proto::Claims claims_;
  crypto::SigningKey node_key_ = crypto::SigningKey::generate();
  crypto::HpkeRecipient envelope_key_;
  proto::Evidence unbound_evidence_;
};

}  // namespace tfaas
