// Shares out the process's file descriptors. However many callers come, functions can still dial out, and the host
// can still start an enclave, read its own files and answer a health check.
#pragma once

#include <algorithm>
#include <memory>

namespace tfaas::host {

class Allowance {
 public:
  // Counts as one for as long as it is held.
  using Slot = std::shared_ptr<const void>;

  explicit Allowance(size_t limit) : limit_(limit) {}

  // Null if none is left.
  [[nodiscard]] Slot take() const { return used() < limit_ ? token_ : nullptr; }
  [[nodiscard]] size_t used() const { return static_cast<size_t>(token_.use_count()) - 1; }
  [[nodiscard]] size_t limit() const { return limit_; }

 private:
  size_t limit_;
  Slot token_ = std::make_shared<char>();
};

struct SocketBudget {
  static SocketBudget within(size_t max_descriptors) {
    const size_t sockets = max_descriptors - std::min<size_t>(128, max_descriptors / 2);
    return {.callers = Allowance(sockets - (sockets / 4)), .outbound = Allowance(sockets / 4)};
  }

  Allowance callers;
  Allowance outbound;
};

}  // namespace tfaas::host
