#pragma once

#include "enclave/ops/op.h"
#include "enclave/quickjs/port/additions.h"

namespace tfaas::quickjs {

// A JavaScript function that runs the op.
JSValue bind_op(JSContext* context, const ops::Op& op);

}  // namespace tfaas::quickjs
