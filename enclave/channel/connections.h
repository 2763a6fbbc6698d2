// All of the enclave's connections, in and out. The host may name any that it likes, at any time.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "enclave/channel/connection.h"

namespace tfaas {

class Connections {
 public:
  explicit Connections(HostLink& host) : host_(host) {}

  // Null if the host may not use this id.
  Connection* accept(uint64_t id, std::unique_ptr<Cipher> cipher);
  Connection& connect(const std::string& host, uint32_t port, std::unique_ptr<Cipher> cipher);
  Connection* find(uint64_t id);

  // Lets each connection that something has happened to read and write.
  void advance();

  static constexpr uint64_t kFirstOutboundId = uint64_t{1} << 63U;

 private:
  Connection& add(uint64_t id, std::unique_ptr<Cipher> cipher);

  HostLink& host_;
  uint64_t next_outbound_id_ = kFirstOutboundId;
  std::vector<uint64_t> agenda_;
  std::unordered_map<uint64_t, std::unique_ptr<Connection>> connections_;
};

}  // namespace tfaas
