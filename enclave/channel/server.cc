#include "enclave/channel/server.h"

#include "enclave/channel/frame_session.h"
#include "enclave/channel/http1_session.h"

namespace tfaas {

Server::Server(HostLink& host, TlsContext tls, const Attester& attester, Registry& registry, Scheduler& scheduler)
    : host_(host), tls_(std::move(tls)), attester_(attester), registry_(registry), gateway_(registry, scheduler) {}

void Server::open(uint64_t connection) {
  Connection::Owner& owner = *this;
  connections_.emplace(connection, std::make_unique<Connection>(connection, tls_, host_, owner));
}

void Server::on_ciphertext(uint64_t connection, ByteView bytes) {
  if (Connection* found = find(connection)) found->on_ciphertext(bytes);
}

void Server::add_credit(uint64_t connection, size_t bytes) {
  if (Connection* found = find(connection)) found->add_credit(bytes);
}

void Server::advance() {
  // By index, as advancing one connection can schedule more.
  for (size_t i = 0; i < scheduled_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const uint64_t connection = scheduled_[i];
    Connection* found = find(connection);
    if (found != nullptr && !found->advance()) forget(connection);
  }
  scheduled_.clear();
}

std::shared_ptr<Session> Server::open_session(Transport& transport, const Tls& tls) {
  if (tls.protocol() != kFrameProtocol) return std::make_shared<Http1Session>(transport, gateway_);
  return std::make_shared<FrameSession>(transport, tls.exporter(), attester_, registry_, gateway_);
}

Connection* Server::find(uint64_t connection) {
  const auto found = connections_.find(connection);
  return found == connections_.end() ? nullptr : found->second.get();
}

}  // namespace tfaas
