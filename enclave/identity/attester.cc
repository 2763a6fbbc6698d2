#include "enclave/identity/attester.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas {

Attester::Attester(const Platform& platform, const proto::RealmSecrets& realm, std::string_view engine)
    : platform_(platform), realm_(realm.id()) {
  proto::Claims claims;
  claims.set_format_version(1);
  claims.set_node_key(node_key_.public_key());
  claims.set_realm(realm.id());
  claims.set_epoch(realm.epoch());
  claims.set_ca_certificate(realm.ca_certificate());
  claims.set_tenants(realm.tenants());
  claims.set_mode(platform.mode());
  claims.set_engine(engine);
  unbound_evidence_.set_claims(claims.SerializeAsString());

  Bytes report_data = crypto::sha256(crypto::transcript({"tfaas/1 claims", unbound_evidence_.claims()}));
  report_data.resize(64);
  unbound_evidence_.set_quote(platform.quote(report_data));
}

proto::Evidence Attester::evidence_for(ByteView nonce, ByteView exporter) const {
  proto::Evidence evidence = unbound_evidence_;
  if (platform_.collateral()) *evidence.mutable_collateral() = *platform_.collateral();
  evidence.set_channel_signature(node_key_.sign(crypto::transcript({"tfaas/1 channel binding", nonce, exporter})));
  return evidence;
}

}  // namespace tfaas
