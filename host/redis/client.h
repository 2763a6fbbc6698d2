// Gets each command to the server that has its key: through redirects, restarts and failovers, until its time is up.
// Commands that are in flight together may overtake each other.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/redis/topology.h"

namespace tfaas::host::redis {

// How some failures end.
inline constexpr std::string_view kForeignKeyError = "something else has written to its keys";
inline constexpr std::string_view kForbiddenError = "its ACL forbids a command or a key";
inline constexpr std::string_view kUnknownCommandError = "it lacks a command that tfaas needs";

class Client {
 public:
  // Gets a reply that is no error, or else a failure: "<server>: <why>". It comes from the loop.
  using Callback = std::function<void(const Reply&, const std::string& failure)>;

  struct Command {
    uint16_t slot = 0;
    std::string bytes;
    // Otherwise it is sent again only if it is known not to have run.
    bool is_repeatable = true;
    // No further try begins after this. By default, the timeout from now.
    uint64_t deadline_ms = 0;
  };

  // Throws if the files for TLS cannot be used.
  Client(uv_loop_t& loop, proto::RedisOptions options);

  void send(Command command, Callback on_done);

  [[nodiscard]] uv_loop_t& loop() const { return loop_; }
  [[nodiscard]] const proto::RedisOptions& options() const { return options_; }
  [[nodiscard]] uint64_t deadline_from_now() const { return uv_now(&loop_) + options_.timeout_ms(); }
  // One slot of each primary.
  [[nodiscard]] std::vector<uint16_t> sample_slots() const;
  [[nodiscard]] bool is_idle() const { return pending_ == 0; }

 private:
  struct Call {
    Command command;
    Callback on_done;
    int redirects = 0;
    std::string last_failure;
  };
  using CallPtr = std::shared_ptr<Call>;

  void send_to(Connection& server, const CallPtr& call);
  void on_error_reply(Connection& server, const CallPtr& call, std::string_view error);
  bool redirect(Connection& server, const CallPtr& call, std::string_view error);
  void retry(const CallPtr& call, const std::string& failure);
  void on_refreshed(const std::string& failure);
  void finish(const CallPtr& call, const Reply& reply, const std::string& failure);

  uv_loop_t& loop_;
  proto::RedisOptions options_;
  Topology topology_;
  // Until the topology has been refreshed.
  std::vector<CallPtr> parked_;
  Timer retry_timer_;
  uint64_t retry_delay_ms_ = 0;
  size_t pending_ = 0;
  bool has_had_reply_ = false;
};

}  // namespace tfaas::host::redis
