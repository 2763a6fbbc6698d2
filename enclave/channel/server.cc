#include "enclave/channel/server.h"

namespace tfaas {

Server::Server(const Attester& attester, Registry& registry, Scheduler& scheduler, Clock& clock,
               RealmRequests realm_requests, JwtVerifier* jwts)
    : attester_(attester),
      realm_requests_(std::move(realm_requests)),
      notary_(attester, clock),
      gateway_(registry, scheduler, jwts) {
  gateway_.notary = &notary_;
}

std::shared_ptr<Session> Server::open_frames(Transport& transport, Bytes exporter) {
  return std::make_shared<FrameSession>(transport, std::move(exporter), attester_, gateway_.registry(), gateway_,
                                        realm_requests_);
}

}  // namespace tfaas
