// The two ends of a handover. attestation.proto has its messages, and handover_rule.h its rule.
#pragma once

#include "enclave/crypto/hpke.h"
#include "enclave/identity/attester.h"
#include "enclave/identity/handover_rule.h"

namespace tfaas {

struct Granted {
  // A serialized Grant.
  Bytes grant;
  // The receiver will hold this epoch's secret, on another CPU.
  bool is_for_peer = false;
};

// `attester` is this run's, for `realm`. `application` is any bytes.
Result<Granted> give_realm(const Platform& platform, const Attester& attester, const proto::RealmSecrets& realm,
                           ByteView application, Time now);

class Applicant {
 public:
  // `terms` are the council and tenants to insist on, and any approvals of a step to this runtime.
  Applicant(const Platform& platform, proto::Applicant terms);

  [[nodiscard]] const Bytes& quote() const { return quote_; }
  // Serialized.
  [[nodiscard]] Bytes application() const;
  // With approvals, the realm is in a new epoch, and without, in the giver's. `grant` is any bytes.
  Result<proto::RealmSecrets> accept(ByteView grant, Time now) const;

 private:
  const Platform& platform_;
  crypto::HpkeRecipient node_key_;
  proto::Applicant terms_;
  Bytes serialized_terms_;
  Bytes quote_;
};

}  // namespace tfaas
