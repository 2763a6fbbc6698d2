// SGX hardware, under Gramine. It reads no file of the host's, and has no development behaviour to switch on.
//
// Randomness needs nothing here: OpenSSL seeds itself with getrandom(), which Gramine answers from RDRAND.
#pragma once

#include <filesystem>
#include <memory>

#include "enclave/platform/platform.h"
#include "enclave/platform/sgx_cpu.h"

namespace tfaas {

// `device` is Gramine's /dev/attestation. Throws if this is no production enclave, or the machine gives no quotes.
std::unique_ptr<Platform> open_sgx_platform(const std::filesystem::path& device, GetKey get_key);

}  // namespace tfaas
