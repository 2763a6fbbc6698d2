#pragma once

#include <memory>
#include <optional>

#include "enclave/registry/function.h"
#include "enclave/scheduler/exchange.h"

namespace tfaas {

// Why a fetch is aborted when its allowance is used up.
inline constexpr std::string_view kNoRoomForReply = "the function's calls and fetches hold too much unread data";

// One function's way out, and the connections that it keeps. No two functions share one.
class Egress {
 public:
  virtual ~Egress() = default;
  // A refusal too comes as an event of the exchange. Destroying the exchange cancels it.
  virtual std::shared_ptr<Exchange> new_fetch() = 0;
  // Closes the connections that have been idle too long.
  virtual void expire(Time now) = 0;
  [[nodiscard]] virtual std::optional<Time> next_expiry() const = 0;
};

class Network {
 public:
  virtual ~Network() = default;
  virtual std::unique_ptr<Egress> open_egress(FunctionRef function) = 0;
};

}  // namespace tfaas
