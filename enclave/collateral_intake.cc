#include "enclave/collateral_intake.h"

#include <utility>

namespace tfaas {

std::optional<proto::EnclaveMessage> CollateralIntake::on_message(const proto::HostMessage& message, Time now) {
  // All report data that means something starts with a hash.
  if (quote_.empty()) quote_ = platform_.quote(Bytes(64, '\0'));
  proto::EnclaveMessage answer;
  proto::Collateral collateral;
  if (message.has_get_quote()) {
    answer.set_quote(quote_);
  } else if (!collateral.ParseFromString(message.collateral())) {
    answer.set_collateral_refusal("The collateral is malformed.");
  } else if (auto renewed = platform_.renew_collateral(quote_, std::move(collateral), to_unix_ms(now) / 1000);
             !renewed) {
    answer.set_collateral_refusal(renewed.failure().message);
  } else {
    return std::nullopt;
  }
  return answer;
}

}  // namespace tfaas
