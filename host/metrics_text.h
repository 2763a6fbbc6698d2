#pragma once

#include <string>

#include "host/counters.h"
#include "host/socket_budget.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

struct HostMetrics {
  bool is_ready;
  size_t enclaves;
  const SocketBudget& sockets;
  const Counters& counters;
};

// Prometheus's text format, version 0.0.4. `stats` is null if no enclave answered.
std::string metrics_text(const HostMetrics& host, const proto::Stats* stats);

}  // namespace tfaas::host
