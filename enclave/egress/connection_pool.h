#pragma once

#include <deque>
#include <memory>

#include "enclave/channel/connections.h"
#include "enclave/egress/client_tls.h"
#include "enclave/egress/http1_client.h"
#include "enclave/platform/egress_route.h"
#include "enclave/scheduler/network.h"

namespace tfaas {

// What all functions' pools share: the host's sockets, and the built-in roots.
class OutboundNetwork : public Network {
 public:
  OutboundNetwork(Connections& connections, Clock& clock, EgressRoute route)
      : connections_(connections), clock_(clock), route_(route) {}

  std::unique_ptr<Egress> open_egress(FunctionRef function) override;

 private:
  Connections& connections_;
  Clock& clock_;
  EgressRoute route_;
  std::unique_ptr<ClientTls> tls_;  // Made at the first fetch, as reading the roots is slow.
};

// One function's connections. It outlives its fetches.
class ConnectionPool : public Egress {
 public:
  ConnectionPool(FunctionRef function, Connections& connections, const ClientTls& tls, Clock& clock, EgressRoute route);
  ~ConnectionPool() override { expire(Time::max()); }

  std::shared_ptr<Exchange> new_fetch() override;
  void expire(Time now) override;
  [[nodiscard]] std::optional<Time> next_expiry() const override;

  // The only way to a connection. Null unless the function's `egress` lists the destination.
  std::shared_ptr<Http1Client> take(const Destination& destination);
  void give_back(const Destination& destination, std::weak_ptr<Http1Client> client);
  [[nodiscard]] bool is_mocked() const { return route_ == EgressRoute::kInsecureMock; }

 private:
  struct Idle {
    Destination destination;
    std::weak_ptr<Http1Client> client;  // Its connection owns it.
    Time expiry;
  };

  void close_oldest();

  FunctionRef function_;
  Connections& connections_;
  const ClientTls& tls_;
  Clock& clock_;
  EgressRoute route_;
  RootStore roots_;
  std::deque<Idle> idle_;
};

}  // namespace tfaas
