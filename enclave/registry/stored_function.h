// A function on its way into the store, and out of it.
#pragma once

#include "enclave/platform/clock.h"
#include "enclave/registry/function.h"
#include "enclave/storage/records.h"

namespace tfaas {

// Checks that the parts of a bundle belong together, and that this provider signed them for this realm.
// It takes the code out of the bundle.
Result<Function> open_bundle(proto::Bundle& bundle, const std::string& provider, std::string_view realm);

proto::FunctionEntry store_function(const Function& function, ByteView source_map, Time now, Records::Batch& batch);
// Gives one entry the other's place among its function's versions.
void copy_numbers(const proto::FunctionEntry& from, proto::FunctionEntry& to);
void remove_function(const proto::FunctionEntry& entry, Records::Batch& batch);
// Checks it against its hash.
Task<Result<Function>> read_function(Records* records, std::string id, proto::FunctionEntry entry);

}  // namespace tfaas
