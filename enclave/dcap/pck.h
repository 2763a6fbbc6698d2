// What a platform's (PCK) certificate says of it, from "Intel SGX PCK Certificate and CRL Profile Specification".
#pragma once

#include <vector>

#include "enclave/dcap/chains.h"

namespace tfaas::dcap {

// Sixteen of the CPU's, then that of the provisioning certification enclave (PCE).
inline constexpr size_t kPlatformSvnCount = 17;

// Security version numbers.
using Svns = std::vector<uint32_t>;

struct CertifiedPlatform {
  // The CPU's family, model, stepping and kind of platform.
  Bytes fmspc;
  Bytes pce_id;
  Svns svns;
};

Result<CertifiedPlatform> platform_of(const Certificate& pck);
// The id (PPID) of the machine at the start of a chain, which this does not verify. Empty if it names none.
Bytes platform_id_of(ByteView pck_chain);

}  // namespace tfaas::dcap
