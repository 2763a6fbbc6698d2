// How an enclave meets the network: its TLS, the protocols beside "tfaas/1", and the way out for `fetch`. The V8
// enclave's is in enclave/https/, and the lean one's in enclave/lean/. Runs under the enclave's lock.
#pragma once

#include <functional>
#include <memory>

#include "enclave/channel/connections.h"
#include "enclave/channel/server.h"
#include "enclave/platform/egress_route.h"
#include "enclave/scheduler/network.h"

namespace tfaas {

class Edge {
 public:
  virtual ~Edge() = default;

  virtual Network& network() = 0;
  // Null if it takes none.
  virtual JwtVerifier* jwts() { return nullptr; }

  // Once, before any accept().
  virtual void serve(const proto::RealmSecrets& realm, Server& server) = 0;
  virtual void accept(uint64_t connection) = 0;

  // False if there was nothing to do.
  virtual bool advance() { return false; }
  virtual void supervise(Time /*now*/) {}
  [[nodiscard]] virtual Time next_alarm() const { return Time::max(); }
};

// `yield` lets the enclave serve others for a moment.
std::unique_ptr<Edge> open_edge(Connections& connections, Clock& clock, EgressRoute route,
                                std::function<Task<Ok>()> yield);

}  // namespace tfaas
