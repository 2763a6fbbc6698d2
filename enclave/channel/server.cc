#include "enclave/channel/server.h"

#include "enclave/http/http1_session.h"
#include "enclave/http/http2_session.h"

namespace tfaas {

Server::Server(Connections& connections, TlsContext tls, const Attester& attester, Registry& registry,
               Scheduler& scheduler, Clock& clock, RealmRequests realm_requests, JwtVerifier& jwts)
    : connections_(connections),
      tls_(std::move(tls)),
      attester_(attester),
      realm_requests_(std::move(realm_requests)),
      registry_(registry),
      gateway_(registry, scheduler, &jwts),
      envelopes_(attester, gateway_, clock) {
  gateway_.envelopes = &envelopes_;
}

void Server::accept(uint64_t connection) {
  auto cipher =
      std::make_unique<CallerTls>(tls_, registry_, [this, connection] { connections_.find(connection)->resume(); });
  const CallerTls& tls = *cipher;
  if (Connection* accepted = connections_.accept(connection, std::move(cipher))) {
    accepted->serve([this, &tls](Transport& transport) { return open_session(transport, tls); });
  }
}

std::shared_ptr<Session> Server::open_session(Transport& transport, const CallerTls& tls) {
  if (tls.protocol() == "h2") return std::make_shared<Http2Session>(transport, gateway_, tls.origin());
  if (tls.protocol() != "tfaas/1") return std::make_shared<Http1Session>(transport, gateway_, tls.origin());
  return std::make_shared<FrameSession>(transport, tls.exporter(), attester_, registry_, gateway_, realm_requests_);
}

}  // namespace tfaas
