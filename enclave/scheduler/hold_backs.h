// The functions that have done harm which a limit could not undo, and how long each must wait. The host keeps a
// copy for the next run. It can forge or drop that, and so deny service, as it always could.
#pragma once

#include <map>

#include "enclave/base/host_link.h"
#include "enclave/platform/clock.h"
#include "enclave/registry/function.h"

namespace tfaas {

class HoldBacks {
 public:
  struct Hold {
    Time until;
    bool is_suspended = false;
  };

  explicit HoldBacks(HostLink& host) : host_(host) {}

  // Takes over from the runs before, and suspends the function that ended the last one.
  void restore(const proto::Start& start, Bytes tag_key, Time now);

  // Names one version of a function to the host, and tells it nothing else.
  [[nodiscard]] Bytes tag_of(const Function& function) const;
  [[nodiscard]] Hold find(const Bytes& tag) const;
  // Each holds it back for twice as long as the last.
  Hold strike(const Bytes& tag, Time now, bool suspends = false);
  [[nodiscard]] size_t count(Time now) const;

 private:
  HostLink& host_;
  Bytes tag_key_;
  std::map<Bytes, proto::HoldBack> by_tag_;
};

}  // namespace tfaas
