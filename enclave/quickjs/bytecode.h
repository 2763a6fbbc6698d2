// QuickJS trusts bytecode as it trusts native code. So all that it reads was compiled by this run of the enclave, and
// none is ever stored.
#pragma once

#include <map>
#include <string_view>

#include "enclave/base/bytes.h"
#include "enclave/quickjs/port/additions.h"

namespace tfaas::quickjs {

// Each of these gives an exception in place of a value where it fails.

// A script whose value is a function of these parameters. Nothing of it runs.
JSValue compile(JSContext* context, const std::string& script_name, ByteView parameters, ByteView body);
// Empty where it fails.
Bytes to_bytecode(JSContext* context, JSValue script, bool keeps_source);
// Runs the script.
JSValue run_bytecode(JSContext* context, ByteView bytecode);

// The modules of enclave/api/, by name. They are compiled once, before any tenant's code has run.
using ApiBytecode = std::map<std::string_view, Bytes>;
ApiBytecode compile_api();

}  // namespace tfaas::quickjs
