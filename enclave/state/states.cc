#include "enclave/state/states.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/state/state_checkpoint.h"
#include "enclave/state/upkeep.h"

namespace tfaas::state {
namespace {

Failure naming_function(const std::string& state_name, Failure failure) {
  failure.message = state_name.substr(0, state_name.rfind('/')) + ": " + failure.message;
  return failure;
}

}  // namespace

Task<Result<Answer>> ask(State& state, Request request) {
  Task<Result<Answer>> answer;
  request.on_done = [answer](Result<Answer> result) mutable { answer.resolve(std::move(result)); };
  state.submit(std::move(request));
  return answer;
}

States::States(Records& records, Directory& directory, Settings settings)
    : around_{.records = records, .now = std::move(settings.now), .checkpoint_key = std::move(settings.checkpoint_key)},
      directory_(directory) {
  around_.max_bytes_of = [of_provider = std::move(settings.max_bytes_of)](const std::string& name) {
    return of_provider(std::string(provider_of(name)));
  };
  around_.on_alarm = [this](const StateRef& state, Time before) {
    alarms_.erase({before, state});
    if (state->alarm() != Time::max()) alarms_.emplace(state->alarm(), state);
  };
  const Bytes random = crypto::random_bytes(sizeof around_.node);
  around_.node = (uint64_t{read_u32_be(random)} << 32U) | read_u32_be(random.substr(4)) | 1U;
}

void States::set_shared(bool is_shared) {
  if (std::exchange(around_.is_store_shared, is_shared) == is_shared) return;
  for (const auto& [id, state] : states_) state->doubt();
}

void States::advance() {
  if (alarms_.empty()) return;
  const Time now = around_.now();
  std::vector<StateRef> due;
  for (auto next = alarms_.begin(); next != alarms_.end() && next->first <= now; ++next) due.push_back(next->second);
  for (const StateRef& state : due) state->start_round();
}

State* States::opened_for(const Function& function) {
  return function.state && !function.state->is_lost() && !function.is_deleted ? function.state.get() : nullptr;
}

Task<Result<StateRef>> States::open_for(const FunctionRef& function) {
  Task<Result<StateRef>> opened;
  if (function->is_deleted) {
    opened.resolve(deleted());
    return opened;
  }
  const bool is_sealed = function->manifest.kv_scope() == proto::KV_SCOPE_HASH;
  open(shared_name(function->id) + (is_sealed ? to_hex(function->hash) : ""))
      .then([opened, function](Result<StateRef> state) mutable {
        if (state) function->state = *state;
        opened.resolve(std::move(state));
      });
  return opened;
}

Task<Result<StateRef>> States::open(std::string name) {
  auto& waiters = opening_[name];
  const Task<Result<StateRef>> opened = waiters.emplace_back();
  if (waiters.size() > 1) return opened;
  Task<Result<StateRef>> finding = find_or_create(name);
  finding.then([this, name = std::move(name)](const Result<StateRef>& state) {
    const auto all = opening_.extract(name);
    for (Task<Result<StateRef>>& waiter : all.mapped()) waiter.resolve(state);
  });
  return opened;
}

Task<Result<StateRef>> States::find_or_create(std::string name) {
  auto id = co_await directory_.find_state(name);
  if (id && id->empty()) {
    const Bytes new_id = crypto::random_bytes(kIdBytes);
    SealedTree tree(around_.records, new_id, around_.cache);
    if (auto created = co_await tree.create(); !created) co_return created.failure();
    id = co_await directory_.add_state(name, new_id);
    const bool is_unused = id ? *id != new_id : !id.failure().may_have_run;
    if (is_unused) co_await erase_state(&around_.records, new_id, &around_.cache);
    // It may have taken the place of one whose code is no longer kept.
    if (!name.ends_with('/')) has_swept_ = false;
  }
  if (!id) {
    // The anchor may have been stored, but nothing of what the caller asks for.
    Failure failure = id.failure();
    failure.may_have_run = false;
    co_return failure;
  }
  // An earlier run may have left some.
  if (!has_swept_) sweep();
  co_return state_of(name, *id);
}

StateRef States::state_of(const std::string& name, const Bytes& id) {
  StateRef& state = states_[id];
  if (!state) state = std::make_shared<State>(around_, name, id);
  return state;
}

Task<Result<bool>> States::check(proto::Checkpoint checkpoint) {
  auto version = open_checkpoint(around_.checkpoint_key, checkpoint);
  if (!version) co_return version.failure();
  // The client presents the registry's checkpoint too, so a state that is not there was really deleted.
  auto id = co_await directory_.find_state(checkpoint.state_name());
  if (!id) co_return id.failure();
  if (*id != checkpoint.state_id()) co_return false;
  Request request{.kind = Request::Kind::kCheck, .ancestor = std::move(*version)};
  auto checked = co_await ask(*state_of(checkpoint.state_name(), *id), std::move(request));
  if (checked) co_return true;
  if (checked.failure().code == proto::ERROR_CODE_NOT_FOUND) co_return false;
  co_return naming_function(checkpoint.state_name(), checked.failure());
}

Task<Result<>> States::accept_rollback(std::string provider) {
  auto ids = co_await directory_.list_states(std::move(provider));
  if (!ids) co_return ids.failure();
  std::map<std::string, Task<Result<Answer>>> commits;
  for (const auto& [name, id] : *ids) commits.emplace(name, ask(*state_of(name, id), {Request::Kind::kAcceptRollback}));
  Result<> outcome = Ok{};
  for (const auto& [name, commit] : commits) {
    if (auto accepted = co_await commit; !accepted) outcome = naming_function(name, accepted.failure());
  }
  co_return outcome;
}

void States::sweep() {
  has_swept_ = must_sweep_ = true;
  if (!is_sweeping_) std::ignore = sweep_all();
}

// Whatever fails stays listed, for the next time.
Task<Ok> States::sweep_all() {
  is_sweeping_ = true;
  while (std::exchange(must_sweep_, false)) {
    auto ids = co_await directory_.list_deleted_states();
    if (!ids) break;
    for (const auto& [name, id] : *ids) {
      if (const auto known = states_.extract(id)) known.mapped()->mark_deleted();
    }
    for (const auto& [name, id] : *ids) {
      const bool is_erased = co_await erase_state(&around_.records, id, &around_.cache);
      if (is_erased) std::ignore = co_await directory_.forget_deleted_state(id);
    }
  }
  is_sweeping_ = false;
  co_return Ok{};
}

}  // namespace tfaas::state
