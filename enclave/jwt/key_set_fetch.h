#pragma once

#include "enclave/base/result.h"
#include "enclave/jwt/token.h"
#include "enclave/scheduler/network.h"

namespace tfaas::jwt {

// One GET of a function's `jwt.jwks`. It goes the way of the function's own `fetch`, with the same roots, and always
// under TLS. Destroying it cancels it.
class KeySetFetch {
 public:
  // `on_event` is called when take_result() may have something.
  KeySetFetch(Network& network, const Function& function, std::function<void()> on_event);

  std::optional<Result<Keys>> take_result();

 private:
  std::unique_ptr<Egress> egress_;
  std::shared_ptr<Exchange> exchange_;
};

Failure keys_unavailable(const std::string& reason);

}  // namespace tfaas::jwt
