#pragma once

#include "enclave/accounting/notary.h"
#include "enclave/channel/caller_tls.h"
#include "enclave/channel/connections.h"
#include "enclave/channel/frame_session.h"
#include "enclave/channel/gateway.h"
#include "enclave/envelope/envelopes.h"
#include "enclave/identity/attester.h"

namespace tfaas {

// Gives each caller's connection TLS, and then the protocol that it asked for.
class Server {
 public:
  Server(Connections& connections, TlsContext tls, const Attester& attester, Registry& registry, Scheduler& scheduler,
         Clock& clock, RealmRequests realm_requests, JwtVerifier& jwts);

  void accept(uint64_t connection);
  // False if there was nothing to do.
  bool advance_envelopes() { return envelopes_.advance(); }
  Gateway& gateway() { return gateway_; }

 private:
  std::shared_ptr<Session> open_session(Transport& transport, const CallerTls& tls);

  Connections& connections_;
  TlsContext tls_;
  const Attester& attester_;
  RealmRequests realm_requests_;
  Registry& registry_;
  Notary notary_;
  Gateway gateway_;
  Envelopes envelopes_;
};

}  // namespace tfaas
