#include "host/redis/client.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace tfaas::host::redis {
namespace {

constexpr int kMaxRedirects = 5;
constexpr uint64_t kFirstRetryMs = 5;
constexpr uint64_t kSlowestRetryMs = 200;
constexpr std::string_view kAsking = "*1\r\n$6\r\nASKING\r\n";

struct KnownError {
  std::string_view code;
  std::string_view meaning;
  // The command has changed nothing, and may work in a moment.
  bool is_passing;
};

constexpr std::array<KnownError, 12> kKnownErrors{{
    {"LOADING", "it is loading its data", true},
    {"BUSY", "it is busy with a script", true},
    {"TRYAGAIN", "its cluster is moving a slot", true},
    {"MOVED", "its cluster keeps redirecting", true},
    {"ASK", "its cluster keeps redirecting", true},
    {"CLUSTERDOWN", "its cluster is down", true},
    {"MASTERDOWN", "it is a replica that has lost its primary", true},
    {"READONLY", "it is a replica, and not the primary", true},
    {"NOREPLICAS", "it has too few replicas to take a write", true},
    {"OOM", "it is out of memory", false},
    {"MISCONF", "it cannot write to its disk", false},
    {"WRONGTYPE", kForeignKeyError, false},
}};

const KnownError* recognize(std::string_view error) {
  for (const KnownError& known : kKnownErrors) {
    const std::string code = std::string(known.code) + " ";
    // Before Redis 7, a script wraps the errors of its commands.
    const bool is_wrapped = error.starts_with("ERR Error running script") && error.find("-" + code) != error.npos;
    if (is_wrapped || error.starts_with(code)) return &known;
  }
  return nullptr;
}

// Callers may see the result, so it has none of the server's words but its code.
std::string explain_error(std::string_view error) {
  if (error.starts_with("NOPERM") || error.find("ACL") != error.npos) return std::string(kForbiddenError);
  if (error.starts_with("ERR unknown command")) return std::string(kUnknownCommandError);
  return "it refused a command (" +
         std::string(error.substr(0, error.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))) + ")";
}

}  // namespace

Client::Client(uv_loop_t& loop, proto::RedisOptions options)
    : loop_(loop),
      options_(std::move(options)),
      topology_(loop, options_, [this](const std::string& failure) { on_refreshed(failure); }),
      retry_timer_(loop, [this] { topology_.refresh(); }) {}

void Client::send(Command command, Callback on_done) {
  ++pending_;
  if (command.deadline_ms == 0) command.deadline_ms = deadline_from_now();
  auto call = std::make_shared<Call>(Call{std::move(command), std::move(on_done)});
  if (Connection* server = topology_.server_of(call->command.slot)) return send_to(*server, call);
  parked_.push_back(std::move(call));
  topology_.refresh();
}

std::vector<uint16_t> Client::sample_slots() const {
  std::vector<uint16_t> slots;
  std::set<Connection*> seen{nullptr};
  for (size_t slot = 0; slot < kSlots; ++slot) {
    if (seen.insert(topology_.server_of(slot)).second) slots.push_back(slot);
  }
  return slots;
}

void Client::send_to(Connection& server, const CallPtr& call) {
  server.send(call->command.bytes, [this, &server, call](const Answer& answer) {
    if (answer.failure.empty()) {
      has_had_reply_ = true;
      if (answer.reply.is_error()) return on_error_reply(server, call, answer.reply.text());
      if (parked_.empty()) retry_delay_ms_ = 0;
      return finish(call, answer.reply, "");
    }
    // A wrong URL or password should fail a start at once.
    if (has_had_reply_ && (call->command.is_repeatable || !answer.may_have_run)) return retry(call, answer.failure);
    topology_.refresh();
    finish(call, Reply(), answer.failure);
  });
}

void Client::on_error_reply(Connection& server, const CallPtr& call, std::string_view error) {
  if (redirect(server, call, error)) return;
  const std::string where = server.endpoint().to_string() + ": ";
  const KnownError* known = recognize(error);
  if (known == nullptr) return finish(call, Reply(), where + explain_error(error));
  const std::string failure = where + std::string(known->meaning);
  known->is_passing ? retry(call, failure) : finish(call, Reply(), failure);
}

// "MOVED <slot> <host>:<port>" is for good. "ASK", in the same form, is for this command alone.
bool Client::redirect(Connection& server, const CallPtr& call, std::string_view error) {
  const bool is_for_good = error.starts_with("MOVED ");
  if ((!is_for_good && !error.starts_with("ASK ")) || ++call->redirects > kMaxRedirects) return false;
  Connection* target = topology_.follow(error.substr(error.rfind(' ') + 1), server);
  if (target == nullptr) return false;
  if (is_for_good) {
    topology_.assign(call->command.slot, *target);
  } else {
    target->send(kAsking, [](const Answer&) {});
  }
  send_to(*target, call);
  return true;
}

void Client::retry(const CallPtr& call, const std::string& failure) {
  if (parked_.empty()) {
    retry_delay_ms_ = std::clamp(retry_delay_ms_ * 2, kFirstRetryMs, kSlowestRetryMs);
    retry_timer_.start(retry_delay_ms_);
  }
  if (uv_now(&loop_) >= call->command.deadline_ms) return finish(call, Reply(), failure);
  call->redirects = 0;
  call->last_failure = failure;
  parked_.push_back(call);
}

// A server that was known before may well answer, although no Sentinel does.
void Client::on_refreshed(const std::string& failure) {
  for (const CallPtr& call : std::exchange(parked_, {})) {
    Connection* server = topology_.server_of(call->command.slot);
    const bool is_late = !call->last_failure.empty() && uv_now(&loop_) >= call->command.deadline_ms;
    if (is_late) {
      finish(call, Reply(), call->last_failure);
    } else if (server != nullptr) {
      send_to(*server, call);
    } else if (has_had_reply_ || failure.empty()) {
      retry(call, failure.empty() ? "its cluster is down" : failure);
    } else {
      finish(call, Reply(), failure);
    }
  }
}

void Client::finish(const CallPtr& call, const Reply& reply, const std::string& failure) {
  --pending_;
  call->on_done(reply, failure);
}

}  // namespace tfaas::host::redis
