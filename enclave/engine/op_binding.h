#pragma once

#include <v8.h>

#include "enclave/ops/op.h"

namespace tfaas::engine {

// A JavaScript function that runs the op.
v8::MaybeLocal<v8::Function> bind_op(v8::Local<v8::Context> context, const ops::Op& op);

}  // namespace tfaas::engine
