// Commands to one server, pipelined. It connects and logs in when there is one to send, and again after a failure.
#pragma once

#include <uv.h>

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "host/dialer.h"
#include "host/redis/protocol.h"
#include "host/redis/tls.h"
#include "host/timer.h"
#include "tfaas/host.pb.h"

struct redisAsyncContext;

namespace tfaas::host::redis {

struct Answer {
  Reply reply;
  // Empty if there is a reply: "<server>: <why>".
  std::string failure;
  // The command was on its way when the connection failed.
  bool may_have_run = false;
};

class Connection {
 public:
  using Callback = std::function<void(const Answer&)>;
  struct Settings {
    proto::RedisLogin login;
    uint32_t database = 0;
    uint32_t timeout_ms = 0;
    const Tls* tls = nullptr;
  };

  Connection(uv_loop_t& loop, Endpoint endpoint, Settings settings);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // `command` must last until the callback, which comes from the loop and must not destroy the connection.
  void send(std::string_view command, Callback on_answer);
  // Closes if the server has become a replica, but only once the commands on their way have their replies.
  void greet_again();

  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }

 private:
  enum class Phase : uint8_t { kClosed, kOpening, kOpen, kFailing };
  struct Unsent {
    std::string_view command;
    Callback on_answer;
  };

  void dial();
  void on_dialed(const Tcp& tcp);
  void attach_to_loop();
  void greet();
  void on_greeted(const Answer& answer);
  void open();
  void write(std::string_view command, Callback on_answer);
  void flush();
  void on_events(int status, int events);
  void update_poll();
  void on_context_end();
  void fail(const std::string& reason);
  void on_timer();
  void close();

  uv_loop_t& loop_;
  Endpoint endpoint_;
  Settings settings_;
  Phase phase_ = Phase::kClosed;
  std::optional<Dialer> dialer_;
  redisAsyncContext* context_ = nullptr;
  ssl_st* tls_session_ = nullptr;  // The context's.
  std::optional<UvHandle<uv_poll_t>> poll_;
  int polled_events_ = 0;
  bool wants_to_write_ = false;
  UvHandle<uv_idle_t> flusher_;
  Timer timer_;
  bool is_timer_running_ = false;
  uint64_t progress_at_ms_ = 0;
  std::deque<Unsent> unsent_;
  std::deque<Callback> unanswered_;
  std::string failure_;
};

}  // namespace tfaas::host::redis
