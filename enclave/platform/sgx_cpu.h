// SGX's own structures, from volume 3D of Intel's Software Developer's Manual.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace tfaas {

using CpuSvn = std::array<char, 16>;
using CpuKey = std::array<char, 16>;

inline constexpr uint64_t kSgxDebugFlag = 2;
// What EGETKEY answers for a version that the CPU has not reached.
inline constexpr uint32_t kSgxInvalidCpuSvn = 32;

struct SgxReport {
  CpuSvn cpu_svn;
  std::array<char, 32> unused1;
  uint64_t flags;
  uint64_t xfrm;
  std::array<char, 32> mrenclave;
  std::array<char, 162> unused2;
  uint16_t isv_svn;
  uint16_t config_svn;
  std::array<char, 170> unused3;
};

struct alignas(512) KeyRequest {
  uint16_t key_name;
  uint16_t key_policy;
  uint16_t isv_svn;
  uint16_t reserved1;
  CpuSvn cpu_svn;
  uint64_t flags_mask;
  uint64_t xfrm_mask;
  std::array<char, 32> key_id;
  uint32_t misc_mask;
  uint16_t config_svn;
  std::array<char, 434> reserved2;
};

static_assert(sizeof(SgxReport) == 432 && offsetof(SgxReport, flags) == 48 && offsetof(SgxReport, isv_svn) == 258);
static_assert(sizeof(KeyRequest) == 512 && offsetof(KeyRequest, key_id) == 40 && offsetof(KeyRequest, reserved2) == 78);

// Gives 0, or one of SGX's error codes.
using GetKey = std::function<uint32_t(const KeyRequest& request, CpuKey& key)>;

// The instruction itself, which faults outside an enclave. Gramine offers only the key of the CPU's current version.
inline uint32_t egetkey(const KeyRequest& request, CpuKey& key) {
  alignas(16) CpuKey aligned{};
  uint32_t leaf_then_status = 1;
  asm volatile("enclu" : "+a"(leaf_then_status) : "b"(&request), "c"(aligned.data()) : "memory", "cc");
  key = aligned;
  return leaf_then_status;
}

}  // namespace tfaas
