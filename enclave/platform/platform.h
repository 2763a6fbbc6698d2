// What the enclave needs from the machine under it. Only this folder knows which kind that is.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"
#include "enclave/platform/sealer.h"
#include "tfaas/attestation.pb.h"

namespace tfaas {

class Platform {
 public:
  virtual ~Platform() = default;

  [[nodiscard]] virtual std::string_view mode() const = 0;
  // True where functions are only tried out, as nothing is protected from the operator.
  [[nodiscard]] virtual bool is_for_development() const = 0;
  [[nodiscard]] virtual const Sealer& sealer() const = 0;
  // A DCAP quote of this enclave, over up to 64 bytes. Whatever the host does, its measurement is this enclave's.
  [[nodiscard]] virtual Bytes quote(ByteView report_data) const = 0;
  // Gives up all that only starting needs, such as files. It comes before the first byte from the host is read.
  virtual void confine() const = 0;
  // The root that its quotes are under, as dcap::verify_quote takes it.
  [[nodiscard]] virtual std::string root_of_trust() const = 0;

  // What a verifier needs besides a quote. Hardware has none until the host has fetched some.
  [[nodiscard]] const std::optional<proto::Collateral>& collateral() const { return collateral_; }
  // Takes what the host has fetched if it verifies `own_quote`, so a bad fetch never displaces good collateral.
  Result<> renew_collateral(ByteView own_quote, proto::Collateral collateral, int64_t now_s);

 protected:
  std::optional<proto::Collateral> collateral_;
};

}  // namespace tfaas
