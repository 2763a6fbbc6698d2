// A serving enclave's part in handovers. Runs under the enclave's lock.
#pragma once

#include <string>
#include <vector>

#include "enclave/identity/attester.h"
#include "enclave/identity/realm_seal.h"
#include "enclave/platform/clock.h"
#include "enclave/storage/host_store.h"

namespace tfaas {

class Giver {
 public:
  Giver(const Platform& platform, const Attester& attester, const RealmSeal& seal, proto::RealmSecrets realm,
        HostLink& host, HostStore& store, Clock& clock);

  void admit(const proto::Admission& admission);
  // Sends a RealmInfo.
  void describe_realm() const;

  // For an application that the host carries. Answers it with a Handover.
  void on_application(ByteView application);
  // For one that a caller carries, who has proved `provider` unless that is empty. Gives a serialized Grant.
  Result<Bytes> grant_through(const std::string& provider, ByteView application);

 private:
  Result<Bytes> grant(ByteView application);

  const Platform& platform_;
  const Attester& attester_;
  const RealmSeal& seal_;
  proto::RealmSecrets realm_;
  HostLink& host_;
  HostStore& store_;
  Clock& clock_;
  std::vector<std::string> operators_;
};

}  // namespace tfaas
