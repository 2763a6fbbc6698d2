#pragma once

#include <cstdint>

namespace tfaas::dcap {

// The oldest of Intel's rounds of judgement under which an enclave takes part in a handover. The host sets the clock,
// so no expiry keeps it from showing collateral from before a flaw was known: only this does. Raise it with each
// release.
inline constexpr uint32_t kMinEvaluationDataNumber = 20;

}  // namespace tfaas::dcap
