// Lets the host supply collateral, which it need not be trusted for. Runs under the enclave's lock.
#pragma once

#include <optional>

#include "enclave/platform/clock.h"
#include "enclave/platform/platform.h"
#include "tfaas/boundary.pb.h"

namespace tfaas {

class CollateralIntake {
 public:
  explicit CollateralIntake(Platform& platform) : platform_(platform) {}

  // Takes a `get_quote` or a `collateral`, and gives the answer, if there is one.
  std::optional<proto::EnclaveMessage> on_message(const proto::HostMessage& message, Time now);

 private:
  Platform& platform_;
  // Made once, so that a renewal does not need the machine's quoting service.
  Bytes quote_;
};

}  // namespace tfaas
