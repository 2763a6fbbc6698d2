#include "fuzz/harness/conversation.h"

#include "enclave/egress/plain_cipher.h"
#include "fuzz/harness/repeatable.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace {

constexpr uint64_t kCaller = 1;
// Enough to fill every window, and little enough that no input is slow.
constexpr size_t kMaxSentBytes = 600 * kKiB;
constexpr size_t kMaxRepeats = 300;
constexpr size_t kMaxSplitBytes = 2 * kKiB;

}  // namespace

Conversation::Conversation()
    : open(Realm::shared(), Realm::shared().records, [this](const FunctionRef& gone) { scheduler.retire(gone); }),
      scheduler(engine, *this, *this, open.clock, 2),
      gateway(open.registry, scheduler),
      connections_(*this, [this] { return open.clock.now(); }) {
  scheduler.start({}, "tags");
}

void Conversation::play(Connection::SessionMaker make_session, const std::vector<Step>& steps,
                        const std::function<Bytes(Step)>& encode) {
  connections_.accept(kCaller, std::make_unique<PlainCipher>())->serve(std::move(make_session));
  size_t repeats = 0;
  size_t repeats_left = kMaxRepeats;
  for (Step step : steps) {
    for (size_t count = 1 + std::exchange(repeats, 0); count > 0; --count) perform(step, encode);
    if (step.action == kRepeat) repeats = std::min<size_t>(take_number(step.bytes), repeats_left);
    repeats_left -= repeats;
  }

  held_ = 0;
  settle();
  while (scheduler.has_calls()) wait(std::chrono::seconds(3));
  stayed_open = connections_.find(kCaller) != nullptr;
  hang_up();
  for (int i = 0; i < 3; ++i) wait(std::chrono::hours(1));
  require(connections_.find(kCaller) == nullptr, "a closed connection is forgotten");
  require(!scheduler.has_calls() && engine.sandbox_count == 0, "no call or instance outlasts its use");
}

void Conversation::perform(Step step, const std::function<Bytes(Step)>& encode) {
  switch (step.action) {
    case kSend:
      return deliver(step.bytes);
    case kHold:
      held_ = take_number(step.bytes);
      return settle();
    case kSplit:
      piece_bytes_ = 1 + take_number(step.bytes);
      return;
    case kRepeat:
      return;
    case kWait:
      return wait(std::chrono::seconds(take_number(step.bytes)));
    case kGoAway:
      connections_.go_away();
      if (!step.bytes.empty()) connections_.refuse_requests();
      return settle();
    case kFailWrites:
      open.host.writes_left = 0;
      open.host.applies_failed_writes = !step.bytes.empty();
      return;
    case kHangUp:
      return hang_up();
    default:
      return deliver(encode(step));
  }
}

void Conversation::deliver(ByteView bytes) {
  while (!bytes.empty() && sent.size() < kMaxSentBytes) {
    Connection* connection = connections_.find(kCaller);
    if (connection == nullptr) return;
    const ByteView piece = bytes.substr(0, sent.size() < kMaxSplitBytes ? piece_bytes_ : boundary::kMaxRecordBytes);
    bytes.remove_prefix(piece.size());
    sent += piece;
    connection->on_ciphertext(piece);
    settle();
  }
}

void Conversation::settle() {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const ThreadCpuClock thread;
  // Each of these can make work for any other, and a quiet round may still have asked the store for something.
  for (int quiet_rounds = 0; quiet_rounds < 2;) {
    const size_t received_bytes = received.size();
    open.registry.states().advance();
    const bool answers = (held_ & kHeldStore) == 0 && open.host.step();
    const bool runs = (held_ & kHeldFunctions) == 0 && scheduler.has_turn();
    if (runs) scheduler.run_turn(lock, thread);
    Connection* connection = connections_.find(kCaller);
    if ((held_ & kHeldCredit) == 0 && connection != nullptr && uncredited_bytes_ > 0)
      connection->add_credit(std::exchange(uncredited_bytes_, 0));
    if ((held_ & kHeldFlush) == 0) connections_.advance();
    quiet_rounds = answers || runs || received.size() != received_bytes ? 0 : quiet_rounds + 1;
  }
}

void Conversation::wait(Duration duration) {
  pass_time(duration);
  scheduler.supervise(open.clock.now());
  connections_.expire(open.clock.now());
  settle();
}

void Conversation::hang_up() {
  if (Connection* connection = connections_.find(kCaller)) connection->on_closed("");
  connections_.advance();
  settle();
}

void Conversation::send_socket_bytes(uint64_t connection, ByteView bytes) {
  received += bytes;
  uncredited_bytes_ += bytes.size();
  require(connection == kCaller, "bytes go to their own caller");
  require(uncredited_bytes_ <= boundary::kConnectionWindowBytes, "the enclave keeps to the host's window");
}

void check_response_headers(const HttpHeaders& headers) {
  const HttpHeaders::value_type sandbox("content-security-policy", "sandbox");
  require(is_well_formed(headers), "a response's headers are well formed");
  require(std::ranges::count(headers, sandbox) > 0, "every response is sandboxed");
  require(std::ranges::count(headers, "set-cookie", &HttpHeaders::value_type::first) == 0, "no response sets a cookie");
}

}  // namespace tfaas::fuzz
