#include "enclave/enclave.h"

#include <cstdlib>
#include <tuple>

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/identity/realm.h"
#include "enclave/platform/cores.h"
#include "enclave/state/effects.h"

namespace tfaas {
namespace {

constexpr size_t kBudgetPerStateCache = 8;

void sign(proto::Recording& recording, const Attester& attester) {
  recording.set_signature(attester.sign(crypto::transcript({"tfaas/1 recording", recording.head()})));
  *recording.mutable_evidence() = attester.evidence();
}

}  // namespace

void exit_with_reason(boundary::Link& link, const std::string& reason) {
  proto::EnclaveMessage message;
  message.mutable_fatal()->set_reason(reason);
  link.send_message(message.SerializeAsString());
  link.flush();
  // Other threads may be running JavaScript, so no destructor is safe.
  std::_Exit(EXIT_FAILURE);
}

Enclave::Enclave(boundary::Link& link, Platform& platform, engine::Engine& engine, const Capacity& capacity,
                 EgressRoute egress_route)
    : link_(link),
      platform_(platform),
      engine_(engine),
      egress_route_(egress_route),
      scheduler_(engine, edge_->network(), *this, clock_, count_cores(), capacity) {}

void Enclave::drain() {
  if (!link_.drain(*this)) exit_with_reason(link_, "the host broke the ring's protocol");
}

void Enclave::flush() {
  // Only now, so that all that a batch of calls has asked of a state shares one trip to the store.
  if (server_) registry_->states().advance();
  connections_.advance();
  while (edge_->advance()) connections_.advance();
  link_.flush();
}

void Enclave::on_socket_bytes(uint64_t connection, ByteView bytes) {
  if (Connection* found = connections_.find(connection)) found->on_ciphertext(bytes);
}

bool Enclave::on_message(ByteView serialized) {
  proto::HostMessage message;
  if (!message.ParseFromString(serialized)) return false;
  if (message.has_store_reply()) {
    store_.on_reply(std::move(*message.mutable_store_reply()));
  } else if (message.has_get_quote() || message.has_collateral()) {
    if (const auto answer = collateral_intake_.on_message(message, clock_.now())) send(*answer);
  } else if (message.has_start() && !start_) {
    start_ = std::make_unique<proto::Start>(message.start());
    arrival_.arrive(start_.get()).then([this](Result<proto::RealmSecrets> realm) {
      if (!realm) exit_with_reason(link_, realm.failure().message);
      serve(*realm, *start_);
    });
  } else if (message.has_handover()) {
    return arrival_.on_handover(message.handover());
  } else if (server_ && !message.has_start()) {
    on_serving_message(message);
  } else {
    return false;
  }
  return true;
}

void Enclave::on_serving_message(const proto::HostMessage& message) {
  if (message.has_opened()) {
    Connection* dialled = connections_.find(message.opened().connection());
    if (dialled != nullptr) dialled->on_opened();
    if (dialled == nullptr) edge_->accept(message.opened().connection());
  } else if (message.has_closed()) {
    if (Connection* found = connections_.find(message.closed().connection()))
      found->on_closed(message.closed().reason());
  } else if (message.has_credit()) {
    if (Connection* found = connections_.find(message.credit().connection()))
      found->add_credit(message.credit().bytes());
  } else if (message.has_admission()) {
    registry_->admit(message.admission());
    server_->gateway().admit_held();
    giver_->admit(message.admission());
  } else if (message.has_application()) {
    giver_->on_application(message.application());
  } else if (message.has_drain()) {
    schedules_->stop();
    registry_->states().set_shared(true);
    retirement_->drain(clock_.now(), std::chrono::milliseconds(message.drain().grace_ms()));
    server_->gateway().turn_held_away();
  } else if (message.has_predecessors_gone()) {
    registry_->states().set_shared(start_->is_store_shared() || retirement_->is_draining());
  } else if (message.has_get_stats()) {
    proto::EnclaveMessage reply;
    *reply.mutable_stats() = scheduler_.stats();
    send(reply);
  }
}

void Enclave::supervise(Time now) {
  connections_.expire(now);
  edge_->supervise(now);
  if (!retirement_) return;
  // Whatever holds the most goes first.
  if (scheduler_.is_over_budget() && !scheduler_.end_instance_larger_than(connections_.largest_held_bytes()))
    connections_.drop_largest();
  if (scheduler_.is_worn()) retirement_->ask_for_successor();
  registry_->supervise(now);
  registry_->logs().supervise(now);
  registry_->recordings().supervise(now);
  schedules_->supervise(now);
  retirement_->supervise(now, schedules_->is_busy());
  usage_->supervise(now);
  if (!retirement_->is_over() || scheduler_.has_calls() || !usage_->finish()) return;
  flush();
  if (!link_.has_unsent()) std::_Exit(EXIT_SUCCESS);
}

Time Enclave::next_alarm() const {
  if (!retirement_) return connections_.next_alarm();
  return std::min({connections_.next_alarm(), edge_->next_alarm(), retirement_->next_alarm(), registry_->next_alarm(),
                   schedules_->next_alarm(), registry_->logs().next_alarm(), registry_->recordings().next_alarm(),
                   usage_->next_alarm(), registry_->states().next_alarm()});
}

void Enclave::serve(const proto::RealmSecrets& realm, const proto::Start& start) {
  records_ = std::make_unique<Records>(store_, realm.master_secret(), realm.epoch());
  registry_ = std::make_unique<Registry>(
      *records_, clock_,
      Registry::Settings{
          .realm = realm.id(),
          .tenancy = {realm.tenants(), platform_.is_for_development()},
          .checkpoint_key = checkpoint_key_of(realm),
          .on_unloaded = [this](const FunctionRef& function) { scheduler_.retire(function); },
          .realm_names = {realm.tls_names().begin(), realm.tls_names().end()},
          .on_deleted = [this](const std::string& id) { scheduler_.mark_deleted(id); },
          .sign_recording = [this](proto::Recording& recording) { sign(recording, *attester_); },
          .allows_steering = platform_.is_for_development() && egress_route_ == EgressRoute::kInsecureMock,
          .check_config = std::bind_front(&engine::Engine::check_config, &engine_),
          .is_store_shared = start.is_store_shared(),
          .measurement = seal_.measurement()});
  scheduler_.start(start, crypto::derive(realm.master_secret(), "tfaas/1 function tags"));
  scheduler_.log_to(registry_->logs());
  scheduler_.serve_state_by(std::bind_front(state::serve_effects, std::ref(registry_->states())));
  registry_->states().set_shared(start.is_store_shared() || start.has_predecessor());
  registry_->states().limit_cache(scheduler_.budget_bytes() / kBudgetPerStateCache);
  registry_->admit(start.admission());
  scheduler_.on_code_cache = [this](const FunctionRef& made) { std::ignore = registry_->keep_code_cache(made); };
  // By the budget, as the host may name more memory than this enclave has.
  connections_.limit_callers(std::max<size_t>(1024, 4 * (scheduler_.budget_bytes() / kMiB)));
  retirement_ = std::make_unique<Retirement>(static_cast<HostLink&>(*this), connections_, *registry_);
  attester_ = std::make_unique<Attester>(platform_, realm, engine_.name());
  giver_ = std::make_unique<Giver>(platform_, *attester_, seal_, realm, static_cast<HostLink&>(*this), store_, clock_);
  giver_->admit(start.admission());
  giver_->describe_realm();
  usage_ =
      std::make_unique<UsageReporter>(scheduler_.ledger(), store_, clock_, *attester_, realm, start.is_store_shared());

  RealmRequests realm_requests{std::bind_front(&Giver::grant_through, giver_.get()),
                               std::bind_front(&UsageReporter::read, usage_.get())};
  server_ =
      std::make_unique<Server>(*attester_, *registry_, scheduler_, clock_, std::move(realm_requests), edge_->jwts());
  edge_->serve(realm, *server_);
  schedules_ = std::make_unique<Schedules>(*records_, server_->gateway());
  // A test or a replay must see only the runs that it asks for.
  if (registry_->allows_steering()) schedules_->stop();

  proto::EnclaveMessage message;
  message.mutable_ready();
  send(message);
}

}  // namespace tfaas
