// Seals to MRENCLAVE, as Intel's SDK does. A CPU gives the keys of its earlier security versions but never of later
// ones, so what was sealed opens after a microcode update, and what is sealed then is safe from the old microcode.
#pragma once

#include <utility>

#include "enclave/platform/sealer.h"
#include "enclave/platform/sgx_cpu.h"

namespace tfaas {

class SgxSealer : public Sealer {
 public:
  SgxSealer(const SgxReport& own, GetKey get_key) : own_(own), get_key_(std::move(get_key)) {}

  [[nodiscard]] Key new_sealing_key() const override;
  [[nodiscard]] Result<Bytes> find_sealing_key(ByteView request) const override;
  [[nodiscard]] bool is_sealing_key_outdated(ByteView request) const override;

 private:
  [[nodiscard]] KeyRequest make_request(ByteView cpu_svn, ByteView key_id) const;

  SgxReport own_;
  GetKey get_key_;
};

}  // namespace tfaas
