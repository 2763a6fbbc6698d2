#pragma once

#include "enclave/base/result.h"
#include "enclave/base/task.h"
#include "enclave/identity/realm_seal.h"
#include "enclave/storage/host_store.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// Unseals the realm that the host saved, or makes one if the store is empty too. Nothing is ever
// overwritten on failure. `start` must outlive the task.
Task<Result<proto::RealmSecrets>> open_realm(const proto::Start* start, const RealmSeal* seal, HostStore* store);

Task<Result<>> check_store_is_empty(HostStore* store);
Task<Result<>> check_store_is_of(const proto::RealmSecrets* realm, HostStore* store);
// For a realm that has been saved. Writes an empty registry if it has never had one.
Task<Result<proto::RealmSecrets>> ensure_registry(proto::RealmSecrets realm, const RealmSeal* seal, HostStore* store);

// The same in every epoch, so that an earlier runtime knows a later checkpoint for one that it cannot extend. Whoever
// has this key gains nothing: a checkpoint counts only if it is in the registry's history.
Bytes checkpoint_key_of(const proto::RealmSecrets& realm);

}  // namespace tfaas
