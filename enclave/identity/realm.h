#pragma once

#include "enclave/base/result.h"
#include "enclave/base/task.h"
#include "enclave/platform/sealer.h"
#include "enclave/storage/host_store.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// Unseals the realm that the host saved, or makes one if the store is empty too. Nothing is ever
// overwritten on failure. `start` must outlive the task.
Task<Result<proto::RealmSecrets>> open_realm(const proto::Start* start, const Sealer* sealer, HostStore* store);

}  // namespace tfaas
