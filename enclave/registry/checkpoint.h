#pragma once

#include "enclave/base/result.h"
#include "enclave/storage/tree.h"

namespace tfaas {

proto::Checkpoint make_checkpoint(ByteView key, const Tree::Version& version);
// The version that it names, if it was made with this key.
Result<Tree::Version> open_checkpoint(ByteView key, const proto::Checkpoint& checkpoint);

}  // namespace tfaas
