// The numbers that the enclave and its loader agree on, beside lean.edl.
#pragma once

#include <cstdint>

namespace tfaas::sgx_sdk {

// As many as the enclave has thread control structures. The one that calls run_enclave is number 0.
inline constexpr uint32_t kThreads = TFAAS_THREADS;

// Clocks: these two, and then each thread's CPU time.
inline constexpr uint32_t kWallClock = 0;
inline constexpr uint32_t kSteadyClock = 1;
inline constexpr uint32_t kFirstThreadClock = 2;

inline constexpr int64_t kNsPerS = 1'000'000'000;

}  // namespace tfaas::sgx_sdk
