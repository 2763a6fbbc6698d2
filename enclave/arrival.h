// How a run of the enclave comes by its realm and its data: see Arrival in boundary.proto. Runs under the enclave's
// lock.
#pragma once

#include <optional>

#include "enclave/identity/realm_seal.h"
#include "enclave/platform/clock.h"
#include "enclave/platform/platform.h"
#include "enclave/storage/host_store.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

class Arrival {
 public:
  Arrival(const Platform& platform, const RealmSeal& seal, HostLink& host, HostStore& store, Clock& clock)
      : platform_(platform), seal_(seal), host_(host), store_(store), clock_(clock) {}

  // `start` must outlive the task.
  Task<Result<proto::RealmSecrets>> arrive(const proto::Start* start);
  // False unless one is awaited.
  bool on_handover(const proto::Handover& handover);

 private:
  Task<Result<proto::RealmSecrets>> join_cluster(const proto::Start* start);
  Task<Result<proto::RealmSecrets>> apply(const proto::Start* start);
  Task<Result<>> check_backup(const proto::RealmSecrets* realm);

  const Platform& platform_;
  const RealmSeal& seal_;
  HostLink& host_;
  HostStore& store_;
  Clock& clock_;
  std::optional<Task<proto::Handover>> handover_;
};

}  // namespace tfaas
