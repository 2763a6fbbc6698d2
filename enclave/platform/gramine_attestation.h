// Reports and quotes under Gramine.
//
// Randomness needs nothing here: OpenSSL seeds itself with getrandom(), which Gramine answers from RDRAND.
#pragma once

#include <filesystem>

#include "enclave/platform/sgx_platform.h"

namespace tfaas {

// `device` is Gramine's /dev/attestation. Throws as open_sgx_platform() does.
std::unique_ptr<Platform> open_gramine_sgx_platform(const std::filesystem::path& device, GetKey get_key);

}  // namespace tfaas
