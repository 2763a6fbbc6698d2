#pragma once

#include "enclave/quickjs/port/additions.h"

namespace tfaas::quickjs {

// The object that enclave/api/core/protocol.ts describes as `Natives`.
JSValue make_natives(JSContext* context);

}  // namespace tfaas::quickjs
