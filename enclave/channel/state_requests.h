// The requests by which an owner reaches a function's state, and by which any client presents a state's checkpoint.
#pragma once

#include "enclave/channel/management.h"

namespace tfaas {

bool is_state_request(const proto::ClientFrame& request);
Task<Result<ManagementReply>> manage_state(Registry* registry, KeyRef key, proto::ClientFrame request, Bytes payload);

}  // namespace tfaas
