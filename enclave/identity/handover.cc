#include "enclave/identity/handover.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/identity/authority.h"

namespace tfaas {
namespace {

constexpr ByteView kApplicantLabel = "tfaas/1 applicant";

Bytes handover_info(ByteView applicant, ByteView claims) {
  return crypto::transcript({"tfaas/1 handover", crypto::sha256(applicant), crypto::sha256(claims)});
}

// Longer than a TLS exporter, so no caller can have the node key sign it.
Bytes grant_binding(const proto::Grant& grant) {
  return crypto::transcript({"tfaas/1 grant", grant.encapsulated_key(), grant.ciphertext()});
}

Failure giver_refuses(const std::string& cause) {
  return unauthorized("the realm's enclave refuses the new one: " + cause + ".");
}

Failure receiver_refuses(const std::string& cause) {
  return unauthorized("the new enclave refuses the realm's: " + cause + ".");
}

// An earlier runtime may have been broken into. So nothing that the rule has checked is taken from its ciphertext.
Result<proto::RealmSecrets> parse_secrets(ByteView plaintext, const proto::Claims& claims) {
  proto::RealmSecrets realm;
  if (!realm.ParseFromString(plaintext) || realm.master_secret().size() != crypto::kKeyBytes ||
      std::cmp_not_equal(realm.earlier_secrets_size() + 1, claims.epoch()) || claims.realm().size() != 32 ||
      !from_hex(claims.realm())) {
    return receiver_refuses("its secrets are malformed");
  }
  realm.set_id(claims.realm());
  realm.set_epoch(claims.epoch());
  realm.set_tenants(claims.tenants());
  *realm.mutable_council() = claims.council();
  *realm.mutable_approvals() = claims.approvals();
  realm.set_has_registry(false);
  return realm;
}

// The new secret is made here, so the giver never sees it.
Result<proto::RealmSecrets> start_epoch(const proto::RealmSecrets& earlier, const Approvals& approvals) {
  proto::RealmSecrets realm = earlier;
  realm.set_epoch(earlier.epoch() + 1);
  realm.add_earlier_secrets(earlier.master_secret());
  realm.set_master_secret(crypto::random_bytes(crypto::kKeyBytes));
  realm.mutable_approvals()->MergeFrom(approvals);
  realm.set_has_peer(false);
  if (!succeed_authority(realm, earlier)) return receiver_refuses("its certificate authority is malformed");
  return realm;
}

}  // namespace

Result<Granted> give_realm(const Platform& platform, const Attester& attester, const proto::RealmSecrets& realm,
                           ByteView serialized, Time now) {
  proto::Application application;
  proto::Applicant applicant;
  if (!application.ParseFromString(serialized) || !applicant.ParseFromString(application.applicant())) {
    return giver_refuses("its application is malformed");
  }
  auto receiver = check_platform(platform, application.quote(), application.collateral(),
                                 report_data_for(kApplicantLabel, application.applicant()), now);
  if (!receiver) return giver_refuses(receiver.failure().message);
  const Runtime own = runtime_of(attester.quote());
  auto approvals = check_terms(attester.claims(), own.measurement, applicant, receiver->measurement);
  if (!approvals) return giver_refuses(approvals.failure().message);

  const Bytes info = handover_info(application.applicant(), attester.claims().SerializeAsString());
  const auto sealed = crypto::hpke_seal(applicant.node_key(), info, realm.SerializeAsString());
  if (!sealed) return giver_refuses("its key is malformed");
  proto::Grant grant;
  grant.set_encapsulated_key(sealed->encapsulated_key);
  grant.set_ciphertext(sealed->ciphertext);
  *grant.mutable_evidence() = attester.evidence_for(crypto::sha256(application.applicant()), grant_binding(grant));
  return Granted{.grant = grant.SerializeAsString(), .is_for_peer = approvals->empty() && receiver->cpu != own.cpu};
}

Applicant::Applicant(const Platform& platform, proto::Applicant terms) : platform_(platform), terms_(std::move(terms)) {
  terms_.set_format_version(1);
  terms_.set_node_key(node_key_.public_key());
  serialized_terms_ = terms_.SerializeAsString();
  quote_ = platform.quote(report_data_for(kApplicantLabel, serialized_terms_));
}

Bytes Applicant::application() const {
  proto::Application application;
  application.set_quote(quote_);
  if (const auto& collateral = platform_.collateral()) *application.mutable_collateral() = *collateral;
  application.set_applicant(serialized_terms_);
  return application.SerializeAsString();
}

Result<proto::RealmSecrets> Applicant::accept(ByteView serialized, Time now) const {
  proto::Grant grant;
  proto::Claims claims;
  if (!grant.ParseFromString(serialized) || !claims.ParseFromString(grant.evidence().claims())) {
    return receiver_refuses("its grant is malformed");
  }
  const proto::Evidence& evidence = grant.evidence();
  auto giver = check_platform(platform_, evidence.quote(), evidence.collateral(),
                              report_data_for(kClaimsLabel, evidence.claims()), now);
  if (!giver) return receiver_refuses(giver.failure().message);
  const Runtime own = runtime_of(quote_);
  auto approvals = check_terms(claims, giver->measurement, terms_, own.measurement);
  if (!approvals) return receiver_refuses(approvals.failure().message);
  // Or a broken runtime could claim a later epoch, and with it the right to write that epoch's history.
  if (!has_approved_past(claims, giver->measurement)) return receiver_refuses("its approvals do not lead to its epoch");
  if (!crypto::verify_signature(claims.node_key(),
                                channel_binding(crypto::sha256(serialized_terms_), grant_binding(grant)),
                                evidence.channel_signature())) {
    return receiver_refuses("its node key did not make this grant for this application");
  }

  const auto plaintext = node_key_.open(handover_info(serialized_terms_, evidence.claims()),
                                        {grant.encapsulated_key(), grant.ciphertext()});
  auto realm = parse_secrets(plaintext.value_or(""), claims);
  if (!realm) return realm;
  if (!approvals->empty()) return start_epoch(*realm, *approvals);
  if (giver->cpu != own.cpu) realm->set_has_peer(true);
  return realm;
}

}  // namespace tfaas
