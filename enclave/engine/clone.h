#pragma once

#include <v8.h>

namespace tfaas::engine {

// cloneValue(value, buffers, copyObject, moveBuffer, refuse): a deep copy by V8's serializer. The bytes in
// between never leave C++, as V8's reader is not made for hostile ones. See enclave/api/web/structured-clone.ts.
void clone_value(const v8::FunctionCallbackInfo<v8::Value>& arguments);

}  // namespace tfaas::engine
