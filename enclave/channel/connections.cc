#include "enclave/channel/connections.h"

#include <algorithm>

#include "enclave/base/limits.h"

namespace tfaas {

Connection* Connections::accept(uint64_t id, std::unique_ptr<Cipher> cipher) {
  if (!is_caller(id) || connections_.contains(id)) return nullptr;
  if (is_refusing_ || !make_room_for_caller()) {
    proto::EnclaveMessage message;
    message.mutable_closed()->set_connection(id);
    host_.send(message);
    return nullptr;
  }
  Connection& connection = add(id, std::move(cipher));
  deadlines_.start(id, Wait::kHandshake, now_());
  if (is_going_away_) connection.go_away();
  return &connection;
}

// Were newcomers refused instead, anyone could lock them out with connections that do nothing.
bool Connections::make_room_for_caller() {
  // So that one whose request has just arrived does not count as idle.
  if (caller_count() >= max_callers_) advance();
  if (caller_count() < max_callers_) return true;
  std::optional<uint64_t> id = deadlines_.longest_waiting({Wait::kHandshake, Wait::kIdle, Wait::kLeaving});
  if (!id) id = deadlines_.longest_waiting({Wait::kRequest, Wait::kReader});
  if (!id) return false;
  find(*id)->dismiss();
  advance();
  return true;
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
  if (agenda_.empty()) return;
  const Time now = now_();
  // By index, as advancing one connection can add to the agenda.
  for (size_t i = 0; i < agenda_.size(); ++i) advance(agenda_[i], now);  // NOLINT(modernize-loop-convert)
  agenda_.clear();
}

void Connections::advance(uint64_t id, Time now) {
  Connection* connection = find(id);
  if (connection == nullptr) return;
  if (!connection->advance()) {
    deadlines_.remove(id);
    connections_.erase(id);
  } else if (is_caller(id)) {
    if (const std::optional<Wait> wait = connection->take_new_wait()) deadlines_.start(id, *wait, now);
  }
}

void Connections::expire(Time now) {
  if (now < next_alarm()) return;
  advance();
  while (const std::optional<uint64_t> id = deadlines_.any_expired(now)) {
    find(*id)->time_out();
    advance();
  }
}

void Connections::go_away() {
  is_going_away_ = true;
  for (const auto& [id, connection] : connections_) {
    if (is_caller(id)) connection->go_away();
  }
}

void Connections::refuse_requests() {
  is_refusing_ = true;
  for (const auto& [id, connection] : connections_) {
    if (is_caller(id)) connection->refuse_requests();
  }
}

std::pair<uint64_t, size_t> Connections::largest_caller() const {
  std::pair<uint64_t, size_t> largest;
  for (const auto& [id, connection] : connections_) {
    const size_t bytes = is_caller(id) ? connection->held_bytes() : 0;
    // Dropping an ordinary caller would fail its calls, and free next to nothing.
    if (bytes > std::max(largest.second, kMaxHeaderBytes)) largest = {id, bytes};
  }
  return largest;
}

size_t Connections::largest_held_bytes() const { return largest_caller().second; }

void Connections::drop_largest() {
  const auto [id, bytes] = largest_caller();
  if (bytes == 0) return;
  find(id)->drop(
      {proto::ERROR_CODE_UNAVAILABLE,
       "The enclave ran short of memory, and this connection held the most. Make fewer large calls at once."});
  advance();
}

}  // namespace tfaas
