// Which server has which key: the one primary, the one that Sentinels name, or in a cluster that of the key's slot.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "host/redis/connection.h"

namespace tfaas::host::redis {

class Topology {
 public:
  // Throws if the files for TLS cannot be used. `on_refreshed` gets the reason for a failure, or an empty string.
  Topology(uv_loop_t& loop, const proto::RedisOptions& options, std::function<void(const std::string&)> on_refreshed);

  // Asks one server after another, until one knows.
  void refresh();
  // Null if that is not known.
  [[nodiscard]] Connection* server_of(uint16_t slot) const { return slots_[slot]; }
  // `target` is as in a redirect. Null if it is malformed.
  Connection* follow(std::string_view target, const Connection& from);
  void assign(uint16_t slot, Connection& server) { slots_[slot] = &server; }

 private:
  Connection& server_at(const Endpoint& endpoint);
  void ask_next();
  void ask(const std::string& command, void (Topology::*on_reply)(const Reply&));
  void on_hello(const Reply& reply);
  void on_primary_address(const Reply& reply);
  void on_slots(const Reply& reply);
  void reject(const std::string& reason);
  void give_up_on_asked(const std::string& failure);
  void finish(const std::string& failure);

  uv_loop_t& loop_;
  const proto::RedisOptions& options_;
  std::function<void(const std::string&)> on_refreshed_;
  std::unique_ptr<Tls> tls_;
  std::map<Endpoint, Connection> servers_;
  std::map<Endpoint, Connection> sentinels_;
  std::vector<Connection*> slots_{kSlots, nullptr};
  // The URL's servers, and in a cluster all the others too.
  std::vector<Connection*> informants_;
  size_t next_informant_ = 0;
  size_t informants_left_ = 0;
  Connection* asked_ = nullptr;  // While it refreshes.
  std::string question_;
  std::string failures_;
  bool is_cluster_ = false;
  Timer timer_;
};

}  // namespace tfaas::host::redis
