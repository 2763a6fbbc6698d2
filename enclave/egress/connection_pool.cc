#include "enclave/egress/connection_pool.h"

#include "enclave/egress/fetch.h"
#include "enclave/egress/plain_cipher.h"

namespace tfaas {
namespace {

// Less than the five seconds for which many servers keep an idle connection.
constexpr std::chrono::seconds kIdleTime(4);
constexpr size_t kMaxIdleConnections = 64;

}  // namespace

std::unique_ptr<Egress> OutboundNetwork::open_egress(FunctionRef function) {
  if (!tls_) tls_ = std::make_unique<ClientTls>();
  return std::make_unique<ConnectionPool>(std::move(function), connections_, *tls_, clock_, route_);
}

ConnectionPool::ConnectionPool(FunctionRef function, Connections& connections, const ClientTls& tls, Clock& clock,
                               EgressRoute route)
    : function_(std::move(function)),
      connections_(connections),
      tls_(tls),
      clock_(clock),
      route_(route),
      roots_(tls.roots_for(function_->manifest)) {}

std::shared_ptr<Exchange> ConnectionPool::new_fetch() { return std::make_shared<Fetch>(*this); }

std::shared_ptr<Http1Client> ConnectionPool::take(const Destination& destination) {
  if (!is_allowed(destination, function_->manifest)) return nullptr;
  for (auto idle = idle_.end(); idle != idle_.begin();) {
    if ((--idle)->destination != destination) continue;
    std::shared_ptr<Http1Client> client = idle->client.lock();
    idle = idle_.erase(idle);
    if (client && !client->is_closed()) return client;
  }
  std::unique_ptr<Cipher> cipher = std::make_unique<PlainCipher>();
  if (!destination.is_plain && !is_mocked()) cipher = tls_.connect(destination, roots_, clock_.now());
  Connection& connection =
      connections_.connect(destination.host_without_brackets(), destination.port, std::move(cipher));
  auto client = std::make_shared<Http1Client>(connection);
  connection.dial(client);
  return client;
}

void ConnectionPool::give_back(const Destination& destination, std::weak_ptr<Http1Client> client) {
  if (idle_.size() == kMaxIdleConnections) close_oldest();
  idle_.push_back({destination, std::move(client), clock_.now() + kIdleTime});
}

void ConnectionPool::expire(Time now) {
  while (!idle_.empty() && idle_.front().expiry <= now) close_oldest();
}

std::optional<Time> ConnectionPool::next_expiry() const {
  return idle_.empty() ? std::nullopt : std::optional(idle_.front().expiry);
}

void ConnectionPool::close_oldest() {
  if (const auto client = idle_.front().client.lock()) client->close();
  idle_.pop_front();
}

}  // namespace tfaas
