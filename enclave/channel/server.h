#pragma once

#include "enclave/accounting/notary.h"
#include "enclave/channel/frame_session.h"
#include "enclave/channel/gateway.h"
#include "enclave/identity/attester.h"

namespace tfaas {

// What callers reach, by whichever way the edge lets them in.
class Server {
 public:
  // Without `jwts`, no JWT admits anyone.
  Server(const Attester& attester, Registry& registry, Scheduler& scheduler, Clock& clock, RealmRequests realm_requests,
         JwtVerifier* jwts);

  // Speaks "tfaas/1" on a connection whose TLS has this exporter value.
  std::shared_ptr<Session> open_frames(Transport& transport, Bytes exporter);
  [[nodiscard]] const Attester& attester() const { return attester_; }
  Gateway& gateway() { return gateway_; }

 private:
  const Attester& attester_;
  RealmRequests realm_requests_;
  Notary notary_;
  Gateway gateway_;
};

}  // namespace tfaas
