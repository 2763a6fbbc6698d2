// All of the enclave's connections, in and out. The host may name any that it likes, at any time.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <unordered_map>
#include <vector>

#include "enclave/channel/connection.h"
#include "enclave/channel/deadlines.h"
#include "enclave/platform/clock.h"

namespace tfaas {

class Connections {
 public:
  Connections(HostLink& host, std::function<Time()> now) : host_(host), now_(std::move(now)) {}

  // Null if the host may not use this id, or if there is no room for another caller.
  Connection* accept(uint64_t id, std::unique_ptr<Cipher> cipher);
  Connection& connect(const std::string& host, uint32_t port, std::unique_ptr<Cipher> cipher);
  Connection* find(uint64_t id);

  // Lets each connection that something has happened to read and write.
  void advance();

  // Times out slow, idle and half-open callers.
  void expire(Time now);
  [[nodiscard]] Time next_alarm() const { return deadlines_.next(); }

  // Draining: go_away() tells callers to move, and serves on. After refuse_requests(), those in flight finish.
  void go_away();
  void refuse_requests();
  [[nodiscard]] size_t caller_count() const { return deadlines_.size(); }

  // Memory: the most connections that callers may have, and the one that holds the most bytes.
  void limit_callers(size_t count) { max_callers_ = count; }
  // These two visit every connection.
  [[nodiscard]] size_t largest_held_bytes() const;
  void drop_largest();

  static constexpr uint64_t kFirstOutboundId = uint64_t{1} << 63U;

 private:
  static bool is_caller(uint64_t id) { return id < kFirstOutboundId; }

  Connection& add(uint64_t id, std::unique_ptr<Cipher> cipher);
  void advance(uint64_t id, Time now);
  bool make_room_for_caller();
  // Its id, and how many bytes it holds: none if no caller holds much.
  [[nodiscard]] std::pair<uint64_t, size_t> largest_caller() const;

  HostLink& host_;
  std::function<Time()> now_;
  uint64_t next_outbound_id_ = kFirstOutboundId;
  size_t max_callers_ = std::numeric_limits<size_t>::max();
  bool is_going_away_ = false;
  bool is_refusing_ = false;
  std::vector<uint64_t> agenda_;
  Deadlines deadlines_;  // Of every caller.
  std::unordered_map<uint64_t, std::unique_ptr<Connection>> connections_;
};

}  // namespace tfaas
