#include "enclave/channel/connections.h"

namespace tfaas {

Connection* Connections::accept(uint64_t id, std::unique_ptr<Cipher> cipher) {
  return id >= kFirstOutboundId || connections_.contains(id) ? nullptr : &add(id, std::move(cipher));
}

Connection& Connections::connect(const std::string& host, uint32_t port, std::unique_ptr<Cipher> cipher) {
  proto::EnclaveMessage message;
  message.mutable_connect()->set_connection(next_outbound_id_);
  message.mutable_connect()->set_host(host);
  message.mutable_connect()->set_port(port);
  host_.send(message);
  return add(next_outbound_id_++, std::move(cipher));
}

Connection& Connections::add(uint64_t id, std::unique_ptr<Cipher> cipher) {
  return *(connections_[id] = std::make_unique<Connection>(id, std::move(cipher), host_, agenda_));
}

Connection* Connections::find(uint64_t id) {
  const auto found = connections_.find(id);
  return found == connections_.end() ? nullptr : found->second.get();
}

void Connections::advance() {
  // By index, as advancing one connection can add to the agenda.
  for (size_t i = 0; i < agenda_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const uint64_t id = agenda_[i];
    Connection* connection = find(id);
    if (connection != nullptr && !connection->advance()) connections_.erase(id);
  }
  agenda_.clear();
}

}  // namespace tfaas
