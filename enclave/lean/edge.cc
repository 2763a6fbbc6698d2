// The lean enclave's edge: "tfaas/1" in, and nothing out.
#include "enclave/channel/edge.h"

#include "enclave/lean/tls.h"

namespace tfaas {
namespace {

// The engine offers no `fetch`, but a function can forge any effect.
class RefusedFetch : public Exchange {
 public:
  void apply(engine::Effect& effect) override {
    if (effect.kind == engine::EffectKind::kFetch) on_no_room();
  }

  std::optional<engine::Event> take_event() override {
    std::optional<engine::Event> event = Exchange::take_event();
    if (event && event->kind == engine::EventKind::kAbort) is_done_ = true;
    return event;
  }

  void on_no_room() override { abort("the lean engine has no fetch. Deploy to a host with --engine v8"); }
  [[nodiscard]] bool is_done() const override { return is_done_; }

 private:
  void on_input_wanted(size_t) override {}
  void on_input_too_large() override {}
  void write(engine::Effect&) override {}

  bool is_done_ = false;
};

class NoEgress : public Egress {
 public:
  std::shared_ptr<Exchange> new_fetch() override { return std::make_shared<RefusedFetch>(); }
  void expire(Time) override {}
  [[nodiscard]] std::optional<Time> next_expiry() const override { return std::nullopt; }
};

class LeanEdge : public Edge, private Network {
 public:
  explicit LeanEdge(Connections& connections) : connections_(connections) {}

  Network& network() override { return *this; }
  void serve(const proto::RealmSecrets&, Server& server) override { server_ = &server; }

  void accept(uint64_t connection) override {
    auto cipher = std::make_unique<lean::Tls>(tls_);
    const lean::Tls& tls = *cipher;
    if (Connection* accepted = connections_.accept(connection, std::move(cipher))) {
      accepted->serve([this, &tls](Transport& transport) { return server_->open_frames(transport, tls.exporter()); });
    }
  }

 private:
  std::unique_ptr<Egress> open_egress(FunctionRef) override { return std::make_unique<NoEgress>(); }

  Connections& connections_;
  lean::TlsServer tls_;
  Server* server_ = nullptr;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the other edge keeps it.
std::unique_ptr<Edge> open_edge(Connections& connections, Clock&, EgressRoute, std::function<Task<Ok>()>) {
  return std::make_unique<LeanEdge>(connections);
}

}  // namespace tfaas
