#include "host/redis/connection.h"

#include <async.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <utility>

namespace tfaas::host::redis {
namespace {

constexpr int kKeepAliveSeconds = 15;

// Never the server's own words, which may repeat the password.
std::string explain_greeting(std::string_view error) {
  if (error.starts_with("WRONGPASS")) return "it refused the user or the password";
  if (error.starts_with("NOAUTH")) return "it wants a password";
  if (error.starts_with("DENIED")) return "it is in protected mode, and so takes no connection from other machines";
  if (error.starts_with("ERR max number")) return "it has too many clients";
  return "it refused HELLO, which needs Redis 6.2 or later, or Valkey";
}

const EgressPolicy& anywhere() {
  static const EgressPolicy policy({"0.0.0.0/0", "::/0"});
  return policy;
}

}  // namespace

Connection::Connection(uv_loop_t& loop, Endpoint endpoint, Settings settings)
    : loop_(loop),
      endpoint_(std::move(endpoint)),
      settings_(std::move(settings)),
      flusher_(loop, this, uv_idle_init),
      timer_(loop, [this] { on_timer(); }) {}

Connection::~Connection() { close(); }

void Connection::send(std::string_view command, Callback on_answer) {
  if (phase_ == Phase::kOpen) return write(command, std::move(on_answer));
  unsent_.push_back({command, std::move(on_answer)});
  if (phase_ == Phase::kClosed) dial();
}

// hiredis would look the name up on the loop's thread.
void Connection::dial() {
  phase_ = Phase::kOpening;
  is_timer_running_ = true;
  // So that there is time left to try another server.
  timer_.start(settings_.timeout_ms / 2);
  dialer_.emplace(loop_, anywhere(), endpoint_.host, endpoint_.port,
                  [this](const Tcp& tcp, const std::string& failure) {
                    tcp ? on_dialed(tcp) : fail(failure);
                    dialer_.reset();
                  });
}

void Connection::on_dialed(const Tcp& tcp) {
  uv_tcp_nodelay(tcp->get(), 1);
  uv_tcp_keepalive(tcp->get(), 1, kKeepAliveSeconds);
  uv_os_fd_t dialed = -1;
  uv_fileno(reinterpret_cast<uv_handle_t*>(tcp->get()), &dialed);
  redisOptions options{};
  options.type = REDIS_CONN_USERFD;
  options.endpoint.fd = fcntl(dialed, F_DUPFD_CLOEXEC, 0);
  if (options.endpoint.fd < 0) return fail("the host has too many open files");
  context_ = redisAsyncConnectWithOptions(&options);
  if (context_ == nullptr) return fail("the host is out of memory");
  // hiredis assumes that it has yet to connect.
  context_->c.flags |= REDIS_CONNECTED;
  attach_to_loop();
  try {
    if (settings_.tls != nullptr) tls_session_ = settings_.tls->begin(context_->c, endpoint_.host);
  } catch (const std::runtime_error& error) {
    return fail(error.what());
  }
  greet();
}

// hiredis's adapter for libuv changes the poll set twice for each write. This one writes all of a turn's commands at
// once, and polls for room only if the socket is full.
void Connection::attach_to_loop() {
  poll_.emplace(loop_, this, uv_poll_init_socket, context_->c.fd);
  polled_events_ = 0;
  context_->data = context_->ev.data = this;
  context_->ev.addWrite = [](void* self) { static_cast<Connection*>(self)->wants_to_write_ = true; };
  context_->ev.delWrite = [](void* self) { static_cast<Connection*>(self)->wants_to_write_ = false; };
  context_->ev.cleanup = [](void* self) { static_cast<Connection*>(self)->on_context_end(); };
}

void Connection::greet() {
  const proto::RedisLogin& login = settings_.login;
  const std::string user = login.user().empty() ? "default" : login.user();
  const bool is_anonymous = login.user().empty() && login.password().empty();
  write(is_anonymous ? encode({"HELLO", "2"}) : encode({"HELLO", "2", "AUTH", user, login.password()}),
        [this](const Answer& answer) { on_greeted(answer); });
}

void Connection::greet_again() {
  if (phase_ != Phase::kOpen) return;
  phase_ = Phase::kOpening;
  is_timer_running_ = true;
  timer_.start(settings_.timeout_ms);
  greet();
}

void Connection::on_greeted(const Answer& answer) {
  if (!answer.failure.empty()) return;
  if (answer.reply.is_error()) return fail(explain_greeting(answer.reply.text()));
  // It would answer reads from the past. In a cluster, it redirects them instead.
  if (answer.reply.field("mode").text() == "standalone" && answer.reply.field("role").text() != "master") {
    return fail("it is a replica, and not the primary");
  }
  if (settings_.database == 0) return open();
  write(encode({"SELECT", std::to_string(settings_.database)}), [this](const Answer& selected) {
    if (!selected.failure.empty()) return;
    selected.reply.is_error() ? fail("it has no database " + std::to_string(settings_.database)) : open();
  });
}

void Connection::open() {
  phase_ = Phase::kOpen;
  for (Unsent& each : std::exchange(unsent_, {})) send(each.command, std::move(each.on_answer));
}

void Connection::write(std::string_view command, Callback on_answer) {
  if (unanswered_.empty()) progress_at_ms_ = uv_now(&loop_);
  if (!std::exchange(is_timer_running_, true)) timer_.start(settings_.timeout_ms);
  unanswered_.push_back(std::move(on_answer));
  const auto on_reply = [](redisAsyncContext* context, void* reply, void*) {
    auto* self = static_cast<Connection*>(context->data);
    if (reply == nullptr || self->phase_ == Phase::kFailing) return;
    const Callback callback = std::move(self->unanswered_.front());
    self->unanswered_.pop_front();
    callback({.reply = Reply(static_cast<redisReply*>(reply))});
  };
  if (redisAsyncFormattedCommand(context_, on_reply, nullptr, command.data(), command.size()) != REDIS_OK) {
    return fail("the host is out of memory");
  }
  uv_idle_start(flusher_.get(), [](uv_idle_t* handle) { owner_of<Connection>(handle)->flush(); });
}

void Connection::flush() {
  uv_idle_stop(flusher_.get());
  if (phase_ == Phase::kFailing || context_ == nullptr) return;
  if ((polled_events_ & UV_WRITABLE) == 0) redisAsyncHandleWrite(context_);
  update_poll();
}

void Connection::on_events(int status, int events) {
  if (phase_ == Phase::kFailing) return;
  progress_at_ms_ = uv_now(&loop_);
  if (status != 0 || (events & UV_READABLE) != 0) redisAsyncHandleRead(context_);
  if (status != 0) return fail("the connection broke");
  if (phase_ != Phase::kFailing && (events & UV_WRITABLE) != 0) redisAsyncHandleWrite(context_);
  // What the callbacks have just sent goes without polling.
  const bool is_flush_due = uv_is_active(reinterpret_cast<uv_handle_t*>(flusher_.get())) != 0;
  if (!is_flush_due) update_poll();
}

void Connection::update_poll() {
  const int events = UV_READABLE | (wants_to_write_ ? UV_WRITABLE : 0);
  if (!poll_ || std::exchange(polled_events_, events) == events) return;
  uv_poll_start(poll_->get(), events, [](uv_poll_t* handle, int status, int ready) {
    owner_of<Connection>(handle)->on_events(status, ready);
  });
}

// hiredis is about to close the socket, and to free the context.
void Connection::on_context_end() {
  if (context_ == nullptr) return;
  std::string reason = tls_session_ == nullptr ? "" : settings_.tls->failure_of(*tls_session_);
  if (reason.empty())
    reason = context_->c.err == REDIS_ERR_PROTOCOL ? "it does not speak Redis" : "the connection broke";
  context_ = nullptr;
  tls_session_ = nullptr;
  poll_.reset();
  fail(reason);
}

// The callbacks wait for the loop, so that none runs inside hiredis's clean-up or inside send().
void Connection::fail(const std::string& reason) {
  if (std::exchange(phase_, Phase::kFailing) == Phase::kFailing) return;
  failure_ = endpoint_.to_string() + ": " + reason;
  timer_.start(0);
}

void Connection::on_timer() {
  is_timer_running_ = false;
  if (phase_ == Phase::kOpen) {
    if (unanswered_.empty()) return;
    const uint64_t waited_ms = uv_now(&loop_) - progress_at_ms_;
    is_timer_running_ = waited_ms < settings_.timeout_ms;
    if (is_timer_running_) return timer_.start(settings_.timeout_ms - waited_ms);
  }
  fail("it did not answer in time");
  close();
  phase_ = Phase::kClosed;
  const std::string failure = failure_;
  const std::deque<Callback> unanswered = std::exchange(unanswered_, {});
  const std::deque<Unsent> unsent = std::exchange(unsent_, {});
  for (const Callback& on_answer : unanswered) on_answer({.failure = failure, .may_have_run = true});
  for (const Unsent& each : unsent) each.on_answer({.failure = failure});
}

void Connection::close() {
  phase_ = Phase::kFailing;
  timer_.stop();
  dialer_.reset();
  if (context_ == nullptr) return;
  // The kernel must not go on delivering a commit that has been reported as failed.
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  setsockopt(context_->c.fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  redisAsyncFree(context_);
}

}  // namespace tfaas::host::redis
