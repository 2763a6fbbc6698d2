#pragma once

#include <memory>

#include "enclave/platform/platform.h"

namespace tfaas::sgx_sdk {

// The one difference between the two enclaves: hardware.cc or simulation.cc. Neither is linked into the other's.
std::unique_ptr<Platform> adapt_to_mode(std::unique_ptr<Platform> cpu, ByteView collateral);

}  // namespace tfaas::sgx_sdk
