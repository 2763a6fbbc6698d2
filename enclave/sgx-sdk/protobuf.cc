// The little that protobuf's runtime needs beyond the files that CMakeLists.txt compiles.
#include <absl/synchronization/mutex.h>
#include <google/protobuf/io/coded_stream.h>

#include "enclave/sgx-sdk/threads.h"

// It guards a list of what to free at shutdown. Abseil's own would bring in its clocks, allocator and stack traces.
void absl::Mutex::lock() { tfaas::sgx_sdk::lock(reinterpret_cast<tfaas::sgx_sdk::Word&>(mu_)); }
void absl::Mutex::unlock() { tfaas::sgx_sdk::unlock(reinterpret_cast<tfaas::sgx_sdk::Word&>(mu_)); }

// conda-forge's header declares this, where the makers' defines it.
bool google::protobuf::io::CodedOutputStream::IsDefaultSerializationDeterministic() { return false; }
