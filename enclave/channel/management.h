#pragma once

#include "enclave/registry/registry.h"
#include "tfaas/channel.pb.h"

namespace tfaas {

struct ManagementReply {
  proto::ServerFrame header;
  Bytes payload;
};

// Whether to buffer the payload of a request that is not a call.
Result<> admit_management(const Registry& registry, const ProviderKey* key, const proto::ClientFrame& request,
                          size_t payload_bytes);

// Carries out an admitted request.
Task<Result<ManagementReply>> manage(Registry* registry, KeyRef key, proto::ClientFrame request, Bytes payload);

}  // namespace tfaas
