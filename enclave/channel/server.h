// All of the enclave's connections. The host names them, and may name any that it likes.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "enclave/channel/connection.h"
#include "enclave/channel/gateway.h"
#include "enclave/identity/attester.h"

namespace tfaas {

class Server : private Connection::Owner {
 public:
  Server(HostLink& host, TlsContext tls, const Attester& attester, Registry& registry, Scheduler& scheduler);

  void open(uint64_t connection);
  void on_ciphertext(uint64_t connection, ByteView bytes);
  void add_credit(uint64_t connection, size_t bytes);
  void forget(uint64_t connection) { connections_.erase(connection); }

  // Lets each connection that something has happened to read and write.
  void advance();

 private:
  std::shared_ptr<Session> open_session(Transport& transport, const Tls& tls) override;
  void schedule(uint64_t connection) override { scheduled_.push_back(connection); }
  Connection* find(uint64_t connection);

  HostLink& host_;
  TlsContext tls_;
  const Attester& attester_;
  Registry& registry_;
  Gateway gateway_;
  std::unordered_map<uint64_t, std::unique_ptr<Connection>> connections_;
  std::vector<uint64_t> scheduled_;
};

}  // namespace tfaas
