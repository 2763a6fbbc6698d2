// For tests: EGETKEY as Intel's manual specifies it for a sealing key, on a CPU whose microcode can change.
#pragma once

#include <algorithm>

#include "enclave/crypto/symmetric.h"
#include "enclave/platform/sgx_sealer.h"

namespace tfaas {

struct FakeSgxCpu {
  // For the enclave that `report` describes now. It does not follow later changes.
  [[nodiscard]] GetKey get_key() const {
    return [*this](const KeyRequest& request, CpuKey& key) -> uint32_t {
      constexpr uint32_t kInvalidIsvSvn = 64;
      if (!std::ranges::equal(request.cpu_svn, report.cpu_svn, std::less_equal())) return kSgxInvalidCpuSvn;
      if (request.isv_svn > report.isv_svn) return kInvalidIsvSvn;
      const Bytes inputs = crypto::transcript({{reinterpret_cast<const char*>(&request), sizeof request},
                                               {report.mrenclave.data(), (request.key_policy & 1U) * size_t{32}},
                                               std::to_string(report.flags & request.flags_mask),
                                               std::to_string(report.xfrm & request.xfrm_mask)});
      crypto::hmac_sha256(fuses, inputs).copy(key.data(), key.size());
      return 0;
    };
  }

  [[nodiscard]] SgxSealer sealer() const { return {report, get_key()}; }

  Bytes fuses = "this CPU's";
  SgxReport report{.cpu_svn = {5, 5}, .flags = 5, .xfrm = 3, .mrenclave = {'m'}};
};

}  // namespace tfaas
