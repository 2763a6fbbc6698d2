#pragma once

#include <sgx_eid.h>
#include <sgx_error.h>

namespace tfaas::loader {

// From now on the enclave can ask for threads. The calling one is its first.
void serve_threads_of(sgx_enclave_id_t enclave);

// For a call into the enclave that came back, as none should.
[[noreturn]] void exit_after_return(sgx_status_t status);

}  // namespace tfaas::loader
