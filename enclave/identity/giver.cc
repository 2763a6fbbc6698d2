#include "enclave/identity/giver.h"

#include <algorithm>

#include "enclave/identity/handover.h"

namespace tfaas {

Giver::Giver(const Platform& platform, const Attester& attester, const RealmSeal& seal, proto::RealmSecrets realm,
             HostLink& host, HostStore& store, Clock& clock)
    : platform_(platform),
      attester_(attester),
      seal_(seal),
      realm_(std::move(realm)),
      host_(host),
      store_(store),
      clock_(clock) {}

void Giver::admit(const proto::Admission& admission) {
  operators_.assign(admission.operators().begin(), admission.operators().end());
}

void Giver::describe_realm() const {
  proto::EnclaveMessage message;
  proto::RealmInfo& info = *message.mutable_realm_info();
  info.set_realm(realm_.id());
  info.set_epoch(realm_.epoch());
  info.set_measurement(runtime_of(attester_.quote()).measurement);
  *info.mutable_council_keys() = realm_.council().keys();
  info.set_council_threshold(realm_.council().threshold());
  info.set_tenants(realm_.tenants());
  info.set_has_peer(realm_.has_peer());
  *info.mutable_tls_names() = realm_.tls_names();
  host_.send(message);
}

void Giver::on_application(ByteView application) {
  Result<Bytes> granted = grant(application);
  proto::EnclaveMessage message;
  if (granted) {
    message.mutable_handover()->set_grant(*granted);
  } else {
    message.mutable_handover()->set_refusal(granted.failure().message);
  }
  host_.send(message);
}

// The rule alone would let any stranger with an SGX machine take a copy of the realm home, and attack it there at
// leisure.
Result<Bytes> Giver::grant_through(const std::string& provider, ByteView application) {
  if (provider.empty() || (!operators_.empty() && std::ranges::count(operators_, provider) == 0)) {
    return unauthorized(
        "only the user who started that host may join another to it. Set TFAAS_KEY to that user's key.");
  }
  return grant(application);
}

Result<Bytes> Giver::grant(ByteView application) {
  auto granted = give_realm(platform_, attester_, realm_, application, clock_.now());
  if (!granted) return granted.failure();
  if (granted->is_for_peer && !realm_.has_peer()) {
    realm_.set_has_peer(true);
    // If it is not saved, the next run only warns of one CPU again.
    seal_.save(realm_, store_).then([this](const Result<>&) { describe_realm(); });
  }
  return std::move(granted->grant);
}

}  // namespace tfaas
