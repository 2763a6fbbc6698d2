#include "enclave/platform/platform.h"

#include "enclave/dcap/verifier.h"

namespace tfaas {

Result<> Platform::renew_collateral(ByteView own_quote, proto::Collateral collateral, int64_t now_s) {
  const Result<dcap::VerifiedQuote> verified = dcap::verify_quote(own_quote, collateral, root_of_trust(), now_s);
  if (!verified) return bad_input("The collateral is refused: " + verified.failure().message + ".");
  collateral_ = std::move(collateral);
  return Ok{};
}

}  // namespace tfaas
