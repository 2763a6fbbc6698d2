#include "host/enclave_run.h"

#include <utility>

namespace tfaas::host {
namespace {

constexpr uint64_t kStartLimitMs = 60'000;
// From the end of its grace. Its successor waits for the store meanwhile.
constexpr uint64_t kReleaseLimitMs = 15'000;
// A little over the longest `timeoutMs`.
constexpr uint64_t kLastCallLimitMs = uint64_t{16} * 60'000;

}  // namespace

EnclaveRun::EnclaveRun(Services& services, std::shared_ptr<State> state, proto::Start start, Events events)
    : services_(services),
      state_(std::move(state)),
      events_(std::move(events)),
      process_(services.loop, enclave_command(services.options, *state_), services.log, *this,
               [this](const EnclaveProcess::Exit& exit) { std::function(events_.on_exit)(*this, exit); }),
      sockets_(services, process_),
      store_gate_([this](proto::StoreRequest request) { send_to_store(std::move(request)); }),
      deadline_(services.loop, [this] { on_overdue(); }) {
  has_predecessor_ = start.has_predecessor();
  proto::HostMessage message;
  *message.mutable_start() = std::move(start);
  if (services.collateral.is_enabled()) {
    held_start_ = std::exchange(message, {});
    message.mutable_get_quote();
  }
  process_.send(message);
  deadline_.start(kStartLimitMs);
}

void EnclaveRun::admit(const proto::Admission& admission) {
  proto::HostMessage message;
  *message.mutable_admission() = admission;
  process_.send(message);
}

void EnclaveRun::tell_predecessors_are_gone() {
  if (!is_ready_ || !std::exchange(has_predecessor_, false)) return;
  proto::HostMessage message;
  message.mutable_predecessors_gone();
  process_.send(message);
}

void EnclaveRun::ask_for_stats() {
  // One at a time, so that questions do not pile up before an enclave that is stuck.
  if (std::exchange(owes_stats_, true)) return;
  proto::HostMessage message;
  message.mutable_get_stats();
  process_.send(message);
}

void EnclaveRun::pass_application(const std::string& application) {
  proto::HostMessage message;
  message.set_application(application);
  process_.send(message);
}

void EnclaveRun::pass_handover(const proto::Handover& handover) {
  proto::HostMessage message;
  *message.mutable_handover() = handover;
  process_.send(message);
}

void EnclaveRun::drain(uint32_t grace_ms) {
  is_draining_ = true;
  proto::HostMessage message;
  message.mutable_drain()->set_grace_ms(grace_ms);
  process_.send(message);
  deadline_.start(grace_ms + kReleaseLimitMs);
}

StoreAccess EnclaveRun::access_left_to_successors() const {
  if (is_released_) return StoreAccess::kAll;
  return is_worn_ ? StoreAccess::kReads : StoreAccess::kNone;
}

bool EnclaveRun::on_message(std::string_view serialized) {
  proto::EnclaveMessage message;
  if (!message.ParseFromString(serialized)) return false;
  if (message.has_credit()) {
    sockets_.add_credit(message.credit().connection(), message.credit().bytes());
  } else if (message.has_closed()) {
    sockets_.close(message.closed().connection());
  } else if (message.has_connect()) {
    sockets_.connect(message.connect());
  } else if (message.has_store_request()) {
    on_store_request(std::move(*message.mutable_store_request()));
  } else if (message.has_quote() && held_start_) {
    on_quote(message.quote());
  } else if (message.has_collateral_refusal()) {
    services_.log.error(message.collateral_refusal(), {{"enclave", pid()}});
  } else if (message.has_hold_back()) {
    services_.hold_backs.keep(message.hold_back());
  } else if (message.has_stats()) {
    owes_stats_ = false;
    events_.on_stats(message.stats());
  } else if (message.has_ready() && !is_ready_) {
    on_ready();
  } else if (message.has_worn()) {
    services_.log.warn("the enclave is worn, and asks to be replaced", {{"enclave", pid()}});
    is_worn_ = true;
    events_.on_change();
  } else if (message.has_released() && is_draining_ && !is_released_) {
    on_released();
  } else if (message.has_application()) {
    events_.on_application(message.application());
  } else if (message.has_handover()) {
    events_.on_handover(message.handover());
  } else if (message.has_realm_info()) {
    realm_ = message.realm_info();
    events_.on_realm_info();
  } else if (message.has_fatal()) {
    fatal_ = message.fatal().reason();
  } else {
    return false;
  }
  return true;
}

void EnclaveRun::on_quote(const std::string& quote) {
  services_.collateral.subscribe(quote, [subscriber = weak_from_this()](const std::string& collateral) {
    const auto run = subscriber.lock();
    if (!run) return false;
    proto::HostMessage message;
    message.set_collateral(collateral);
    if (!collateral.empty()) run->process_.send(message);
    if (const auto start = std::exchange(run->held_start_, std::nullopt)) run->process_.send(*start);
    return true;
  });
}

void EnclaveRun::on_ready() {
  is_ready_ = true;
  deadline_.stop();
  events_.on_change();
}

void EnclaveRun::on_released() {
  is_released_ = true;
  deadline_.start(kLastCallLimitMs);
  events_.on_change();
}

void EnclaveRun::on_overdue() {
  services_.log.error(is_ready_ ? "the enclave did not drain in time" : "the enclave did not start in time",
                      {{"enclave", pid()}});
  kill();
}

void EnclaveRun::on_store_request(proto::StoreRequest request) {
  if (request.has_keep_usage() || request.has_get_usage())
    return services_.usage_queue.submit(services_.usage, std::move(request), reply_sender());
  store_gate_.submit(std::move(request));
  if (waits_for_store()) events_.on_change();
}

void EnclaveRun::send_to_store(proto::StoreRequest request) {
  // Moving a large store takes as long as it takes.
  if (!is_ready_) deadline_.start(kStartLimitMs);
  services_.store.submit(state_, std::move(request), reply_sender());
}

StoreQueue::Callback EnclaveRun::reply_sender() {
  return [asker = weak_from_this()](proto::StoreReply reply) {
    proto::HostMessage message;
    *message.mutable_store_reply() = std::move(reply);
    if (const auto run = asker.lock()) run->process_.send(message);
  };
}

}  // namespace tfaas::host
