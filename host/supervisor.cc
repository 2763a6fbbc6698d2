#include "host/supervisor.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "host/carrier.h"

namespace tfaas::host {
namespace {

// For the calls that were on their way when callers were told to move.
constexpr uint32_t kHandOverGraceMs = 2'000;
// Each holds memory until its longest call ends, so a tenant who wears out one after another must not pile them up.
constexpr size_t kMaxDrainingRuns = 3;

}  // namespace

Supervisor::Supervisor(Services& services, proto::Admission admission, Events events)
    : services_(services),
      admission_(std::move(admission)),
      events_(std::move(events)),
      // The next run must see the sealed realm that the last one saved.
      start_timer_(services.loop, [this] { services_.store.after_pending([this] { start_run(); }); }) {
  reconcile();
}

void Supervisor::admit(proto::Admission admission) {
  admission.set_is_store_moving(admission_.is_store_moving());
  admission_ = std::move(admission);
  for (const auto& run : runs_) {
    if (run->is_ready()) run->admit(admission_);
  }
}

void Supervisor::replace() {
  is_replacement_wanted_ = true;
  reconcile();
}

void Supervisor::move_to(const StateFolder& target) {
  try {
    if (move_ || starting_ != nullptr || serving_ == nullptr) {
      std::filesystem::remove(target.order());
      throw std::runtime_error("the host is busy starting, stopping or moving. Try again.");
    }
    move_.emplace(services_, target, serving_->realm(), [this] { reconcile(); });
  } catch (const std::runtime_error& error) {
    Move::report_failure(services_, target, error.what());
    return target.remove();
  }
  start_delay_ms_ = 0;
  reconcile();
}

void Supervisor::follow_store() {
  const std::shared_ptr<State> old = services_.state;
  try {
    services_.state = std::make_shared<State>(old->folder, old->location, old->store->successor());
  } catch (const std::runtime_error& error) {
    return services_.log.error(error.what());
  }
  services_.state->gramine_dir = old->gramine_dir;
  services_.state->memory_mb = old->memory_mb;
  services_.log.info("another node has restored the store");
  reconcile();
}

// A run whose records have been replaced is never told that the move is over. It drains instead.
void Supervisor::tell_of_moves() {
  if (serving_ == nullptr || serving_->state() != services_.state) return;
  const Store& store = *services_.state->store;
  const bool is_moving = store.is_shared() && (move_ || store.is_moving());
  if (is_moving == admission_.is_store_moving()) return;
  admission_.set_is_store_moving(is_moving);
  serving_->admit(admission_);
}

void Supervisor::on_application(const std::string& application) {
  if (starting_ == nullptr) return;
  if (move_) return serving_->pass_application(application);
  if (services_.options.joins) starting_->pass_handover(carry_by_command(application));
}

void Supervisor::advance_move() {
  if (move_->phase() == Move::Phase::kFilling && starting_ != nullptr && starting_->is_ready()) {
    move_->finish(starting_->realm());
  }
  if (move_->phase() == Move::Phase::kFailed) return abandon_move(std::string(move_->failure()));
  if (move_->phase() != Move::Phase::kFinished) return;
  try {
    move_->commit();
  } catch (const std::runtime_error& error) {
    Move::report_failure(services_, move_->target()->folder, error.what());
    if (starting_ != nullptr) std::exchange(starting_, nullptr)->kill();
  }
  move_.reset();
}

void Supervisor::abandon_move(const std::string& reason) {
  if (!move_ || move_->phase() == Move::Phase::kFinishing || move_->phase() == Move::Phase::kFinished) return;
  Move::report_failure(services_, move_->target()->folder, reason);
  if (starting_ != nullptr) std::exchange(starting_, nullptr)->kill();
  move_.reset();
}

void Supervisor::drain() {
  is_draining_ = true;
  abandon_move("the host was stopped.");
  move_.reset();
  start_timer_.stop();
  if (starting_ != nullptr) std::exchange(starting_, nullptr)->kill();
  if (serving_ != nullptr) std::exchange(serving_, nullptr)->drain(0);
}

void Supervisor::kill() {
  for (const auto& run : runs_) run->kill();
}

void Supervisor::reconcile() {
  StoreAccess access = StoreAccess::kAll;
  for (const auto& run : runs_) {
    // A run that moves has a store to itself, and reads one that is frozen.
    run->allow(move_ && run.get() == starting_ ? StoreAccess::kAll : access);
    access = std::min(access, run->access_left_to_successors());
  }
  if (!runs_.empty()) runs_.front()->tell_predecessors_are_gone();
  if (move_) advance_move();
  if (starting_ != nullptr && !move_) hand_over();
  tell_of_moves();

  const bool needs_run = move_ ? move_->phase() == Move::Phase::kFilling
                               : serving_ == nullptr || serving_->is_worn() || is_replacement_wanted_ ||
                                     serving_->state() != services_.state;
  if (!needs_run || starting_ != nullptr || is_draining_ || std::exchange(is_start_due_, true)) return;
  start_timer_.start(start_delay_ms_);
}

void Supervisor::hand_over() {
  // A successor that needs the store to get ready would otherwise wait for ever.
  if (serving_ != nullptr && (starting_->is_ready() || starting_->waits_for_store())) {
    ++services_.counters.enclave_replacements;
    services_.log.info("the enclave drains, for a successor", {{"enclave", serving_->pid()}});
    std::exchange(serving_, nullptr)->drain(kHandOverGraceMs);
    if (runs_.size() > kMaxDrainingRuns + 1) {
      services_.log.error("too many enclaves drain, so the oldest is ended", {{"enclave", runs_.front()->pid()}});
      runs_.front()->kill();
    }
  }
  if (!starting_->is_ready()) return;
  serving_ = std::exchange(starting_, nullptr);
  has_served_ = true;
  is_replacement_wanted_ = false;
  start_delay_ms_ = 0;
  if (crash_note_ == crash_note_told_) crash_note_.clear();
  // It may have changed since Start.
  admission_.set_is_store_moving(serving_->state()->store->is_moving());
  serving_->admit(admission_);
  events_.on_serving();
}

void Supervisor::start_run() {
  is_start_due_ = false;
  if (is_draining_ || (move_ && move_->phase() != Move::Phase::kFilling)) return;
  try {
    EnclaveRun::Events events{
        .on_change = [this] { reconcile(); },
        .on_stats = events_.on_stats,
        .on_application = [this](const std::string& application) { on_application(application); },
        .on_handover =
            [this](const proto::Handover& handover) {
              if (move_ && starting_ != nullptr) starting_->pass_handover(handover);
            },
        .on_realm_info = events_.on_realm_info,
        .on_exit = [this](EnclaveRun& run, const EnclaveProcess::Exit& exit) { on_exit(run, exit); }};
    const std::shared_ptr<State> state = move_ ? move_->target() : services_.state;
    starting_ =
        runs_.emplace_back(std::make_shared<EnclaveRun>(services_, state, make_start(), std::move(events))).get();
    crash_note_told_ = crash_note_;
    ++services_.counters.enclave_starts;
  } catch (const std::runtime_error& error) {
    on_failed_start(error.what(), false);
  }
  reconcile();
}

proto::Start Supervisor::make_start() const {
  const Options& options = services_.options;
  proto::Start start;
  if (const auto sealed = boundary::read_file(services_.state->folder.sealed_realm())) start.set_sealed_realm(*sealed);
  start.mutable_tls_names()->Assign(options.tls_names.begin(), options.tls_names.end());
  // The lean engine has no certificate authority.
  if (!start.has_sealed_realm() && options.engine != "lean" && options.listen && !options.listen->is_wildcard()) {
    start.add_tls_names(options.listen->ip());
  }
  *start.mutable_admission() = admission_;
  start.set_tenants(options.tenants);
  const State& state = move_ ? *move_->target() : *services_.state;
  start.set_memory_mb(state.memory_mb != 0 ? state.memory_mb : options.memory_mb);
  start.set_is_store_shared(state.store->is_shared());
  services_.hold_backs.add_to(start);
  start.set_crash_note(crash_note_);
  start.set_has_predecessor(!runs_.empty());
  start.mutable_council_keys()->Assign(options.council_keys.begin(), options.council_keys.end());
  start.set_council_threshold(options.council_threshold);
  if (options.joins) start.set_arrival(proto::ARRIVAL_JOIN);
  if (move_) move_->direct(start);
  return start;
}

void Supervisor::on_exit(EnclaveRun& run, const EnclaveProcess::Exit& exit) {
  if (!exit.crash_note.empty()) crash_note_ = exit.crash_note;
  if (&run == serving_) {
    serving_ = nullptr;
    abandon_move("the serving enclave " + exit.how + ". Try again.");
  }
  if (&run == starting_) {
    starting_ = nullptr;
    on_failed_start(run.fatal().value_or("the enclave " + exit.how + " before it was ready"), run.fatal().has_value());
  } else if (run.is_draining() && exit.is_clean) {
    services_.log.info("the enclave has drained", {{"enclave", run.pid()}});
  } else if (run.is_ready()) {
    ++services_.counters.enclave_crashes;
    services_.log.error("the enclave " + exit.how + (run.fatal() ? ": " + *run.fatal() : ""), {{"enclave", run.pid()}});
  }
  std::erase_if(runs_, [&](const auto& each) { return each.get() == &run; });
  reconcile();
}

// Only a start that fails delays the next. Whatever ended an enclave that was ready is no reason to keep callers
// waiting.
void Supervisor::on_failed_start(const std::string& reason, bool is_lasting) {
  if (move_) return abandon_move(reason);
  if (serving_ == nullptr && (is_lasting || !has_served_)) return events_.on_failure(reason);
  services_.log.error(reason);
  if (is_lasting) is_replacement_wanted_ = false;
  start_delay_ms_ = std::clamp<uint64_t>(start_delay_ms_ * 2, 25, 5'000);
}

}  // namespace tfaas::host
