// SGX hardware, under Gramine or on Intel's SDK. It reads no file of the host's, and has no development behaviour to
// switch on.
#pragma once

#include <functional>
#include <memory>

#include "enclave/platform/platform.h"
#include "enclave/platform/sgx_cpu.h"

namespace tfaas {

// Takes 64 bytes. What it gives has been through the host. Throws std::runtime_error with the cause.
using GetQuote = std::function<Bytes(ByteView report_data)>;

// `own` must come straight from the CPU. Throws if this is no production enclave, or the machine gives no quotes.
std::unique_ptr<Platform> open_sgx_platform(const SgxReport& own, GetKey get_key, GetQuote get_quote);

}  // namespace tfaas
