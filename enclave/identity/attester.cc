#include "enclave/identity/attester.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/identity/handover_rule.h"

namespace tfaas {

Bytes channel_binding(ByteView nonce, ByteView exporter) {
  return crypto::transcript({"tfaas/1 channel binding", nonce, exporter});
}

Attester::Attester(const Platform& platform, const proto::RealmSecrets& realm, std::string_view engine)
    : platform_(platform), envelope_key_(crypto::derive(realm.master_secret(), "tfaas/1 realm envelope key")) {
  claims_.set_format_version(1);
  claims_.set_node_key(node_key_.public_key());
  claims_.set_realm(realm.id());
  claims_.set_epoch(realm.epoch());
  claims_.set_ca_certificate(realm.ca_certificate());
  *claims_.mutable_council() = realm.council();
  *claims_.mutable_approvals() = realm.approvals();
  claims_.set_tenants(realm.tenants());
  claims_.set_mode(platform.mode());
  claims_.set_engine(engine);
  claims_.set_envelope_key(envelope_key_.public_key());
  unbound_evidence_.set_claims(claims_.SerializeAsString());
  unbound_evidence_.set_quote(platform.quote(report_data_for(kClaimsLabel, unbound_evidence_.claims())));
}

proto::Evidence Attester::evidence() const {
  proto::Evidence evidence = unbound_evidence_;
  if (platform_.collateral()) *evidence.mutable_collateral() = *platform_.collateral();
  return evidence;
}

proto::Evidence Attester::evidence_for(ByteView nonce, ByteView exporter) const {
  proto::Evidence bound = evidence();
  bound.set_channel_signature(sign(channel_binding(nonce, exporter)));
  return bound;
}

}  // namespace tfaas
