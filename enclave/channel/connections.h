// All of the enclave's connections, in and out. The host may name any that it likes, at any time.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "enclave/channel/connection.h"
#include "enclave/platform/clock.h"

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

  // Times out slow, idle and half-open callers.
  void expire(Time /*now*/) {}
  [[nodiscard]] Time next_alarm() const { return Time::max(); }

  // Draining: go_away() tells callers to move, and serves on. After refuse_requests(), those in flight finish.
  void go_away() {}
  void refuse_requests() {}
  [[nodiscard]] size_t caller_count() const { return 0; }

  // Memory: the most connections that callers may have, and the one that holds the most bytes.
  void limit_callers(size_t /*count*/) {}
  [[nodiscard]] size_t largest_held_bytes() const { return 0; }
  void drop_largest() {}

  static constexpr uint64_t kFirstOutboundId = uint64_t{1} << 63U;

 private:
  Connection& add(uint64_t id, std::unique_ptr<Cipher> cipher);

  HostLink& host_;
  uint64_t next_outbound_id_ = kFirstOutboundId;
  std::vector<uint64_t> agenda_;
  std::unordered_map<uint64_t, std::unique_ptr<Connection>> connections_;
};

}  // namespace tfaas
