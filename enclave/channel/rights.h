#pragma once

#include "enclave/registry/key_list.h"
#include "tfaas/channel.pb.h"

namespace tfaas {

// Whether a connection may make this request, which is not a call. `key` is null if it has proved none.
Result<> check_rights(const ProviderKey* key, const proto::ClientFrame& request);

}  // namespace tfaas
