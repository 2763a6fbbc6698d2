// The V8 enclave's edge: HTTP, envelopes, providers' domains, JWTs and `fetch`, all on OpenSSL.
#include "enclave/channel/edge.h"

#include "enclave/egress/connection_pool.h"
#include "enclave/envelope/envelopes.h"
#include "enclave/http/http1_session.h"
#include "enclave/http/http2_session.h"
#include "enclave/https/caller_tls.h"
#include "enclave/https/server_certificate.h"
#include "enclave/jwt/verifier.h"

namespace tfaas {
namespace {

class HttpsEdge : public Edge {
 public:
  HttpsEdge(Connections& connections, Clock& clock, EgressRoute route, std::function<Task<Ok>()> yield)
      : connections_(connections),
        clock_(clock),
        network_(connections, clock, route),
        jwts_(key_sets_, clock, std::move(yield)) {}

  Network& network() override { return network_; }
  JwtVerifier* jwts() override { return &jwts_; }

  void serve(const proto::RealmSecrets& realm, Server& server) override {
    const auto key = crypto::SigningKey::generate();
    tls_ = make_server_context(issue_server_certificate(realm, key, clock_.now()), key);
    add_authority_links(tls_.get(), realm);
    server_ = &server;
    server.gateway().envelopes = &envelopes_.emplace(server.attester(), server.gateway(), clock_);
  }

  void accept(uint64_t connection) override {
    auto cipher = std::make_unique<CallerTls>(tls_, server_->gateway().registry(),
                                              [this, connection] { connections_.find(connection)->resume(); });
    const CallerTls& tls = *cipher;
    if (Connection* accepted = connections_.accept(connection, std::move(cipher))) {
      accepted->serve([this, &tls](Transport& transport) { return open_session(transport, tls); });
    }
  }

  bool advance() override {
    const bool has_advanced = envelopes_ && envelopes_->advance();
    if (!key_sets_.has_events()) return has_advanced;
    key_sets_.advance(clock_.now());
    return true;
  }

  void supervise(Time now) override {
    if (now >= key_sets_.next_alarm()) key_sets_.advance(now);
  }

  [[nodiscard]] Time next_alarm() const override { return key_sets_.next_alarm(); }

 private:
  std::shared_ptr<Session> open_session(Transport& transport, const CallerTls& tls) {
    if (tls.protocol() == "tfaas/1") return server_->open_frames(transport, tls.exporter());
    if (tls.protocol() == "h2") return std::make_shared<Http2Session>(transport, server_->gateway(), tls.origin());
    return std::make_shared<Http1Session>(transport, server_->gateway(), tls.origin());
  }

  Connections& connections_;
  Clock& clock_;
  OutboundNetwork network_;
  jwt::KeySets key_sets_{network_};
  jwt::Verifier jwts_;
  TlsContext tls_;
  Server* server_ = nullptr;
  std::optional<Envelopes> envelopes_;
};

}  // namespace

std::unique_ptr<Edge> open_edge(Connections& connections, Clock& clock, EgressRoute route,
                                std::function<Task<Ok>()> yield) {
  return std::make_unique<HttpsEdge>(connections, clock, route, std::move(yield));
}

}  // namespace tfaas
