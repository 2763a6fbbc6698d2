// The functions that enclave/api/ can call. It shares a context with the tenant's code, so each of them
// must be safe with any arguments.
#pragma once

#include <v8.h>

#include <cstdint>

namespace tfaas::engine {

v8::Local<v8::Object> make_natives(v8::Local<v8::Context> context);

// What a snapshot needs to find them again. Ends with 0.
const intptr_t* native_addresses();

}  // namespace tfaas::engine
