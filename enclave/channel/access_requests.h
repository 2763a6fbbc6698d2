// The requests about tokens and keys, and Describe, which a token can make too.
#pragma once

#include "enclave/channel/doorkeeper.h"
#include "enclave/channel/management.h"

namespace tfaas {

bool is_access_request(const proto::ClientFrame& request);

// As manage().
Task<Result<ManagementReply>> manage_access(Registry* registry, Doorkeeper* doorkeeper, const KeyRef& key,
                                            const proto::ClientFrame& request);

}  // namespace tfaas
