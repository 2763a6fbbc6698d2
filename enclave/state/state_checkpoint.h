#pragma once

#include "enclave/state/request.h"

namespace tfaas::state {

proto::Checkpoint make_checkpoint(ByteView key, const std::string& name, const Bytes& id, const Version& version);
// The version that it names, if it was made with this key.
Result<Version> open_checkpoint(ByteView key, const proto::Checkpoint& checkpoint);

}  // namespace tfaas::state
