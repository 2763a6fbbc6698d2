#include "host/move.h"

#include <stdexcept>
#include <utility>

#include "boundary/files.h"
#include "host/store/sqlite_store.h"

namespace tfaas::host {

Move::Move(Services& services, const StateFolder& target, proto::RealmInfo realm, std::function<void()> on_change)
    : services_(services),
      realm_(std::move(realm)),
      notifier_(std::make_shared<Timer>(services.loop, std::move(on_change))) {
  const std::string order = boundary::read_file(target.order()).value_or("");
  std::filesystem::remove(target.order());
  if (!order_.ParseFromString(order) || order_.format_version() != (order_.has_store() ? 2U : 1U)) {
    throw std::runtime_error("the running host is too old for this order. Stop it, and try again.");
  }
  const bool is_restore = !order_.backup().empty();
  std::shared_ptr<Store> source = services.state->store;
  if (is_restore) source = std::make_shared<SqliteStore>(services.loop, SqliteFile::open_backup(order_.backup()));
  StoreLocation location(target.path(), order_.has_store() ? order_.store() : services.state->location.place());
  std::shared_ptr<Store> store =
      location.make_target(services.loop, StateFolder::name_of_current_in(services.folder.path()));
  target_ = std::make_shared<State>(target, std::move(location), std::move(store));
  target_->source = std::move(source);
  target_->gramine_dir = order_.gramine_dir();
  target_->memory_mb = order_.memory_mb() != 0 ? order_.memory_mb() : services.state->memory_mb;
  target_->is_obsolete = true;
  // A shared store freezes itself, once the calls in flight have had their time.
  services.state->is_frozen = is_restore || !target_->store->is_shared();
  target_->store->begin_move({realm_.realm(), realm_.epoch()}, is_restore ? nullptr : target_->source.get(),
                             then_enter(Phase::kFilling));
}

Move::~Move() {
  // The next start learns how a move that was finishing has ended.
  if (phase_ == Phase::kFinishing) target_->is_obsolete = false;
  if (target_->is_obsolete) target_->store->abandon_move();
  target_->source.reset();
  services_.state->is_frozen = false;
}

Store::Done Move::then_enter(Phase phase) {
  return [this, phase, weak_notifier = std::weak_ptr(notifier_)](const std::string& failure) {
    const std::shared_ptr<Timer> notifier = weak_notifier.lock();
    if (!notifier) return;
    phase_ = failure.empty() ? phase : Phase::kFailed;
    failure_ = failure;
    // A shared store has no way back.
    if (phase_ == Phase::kFinished && target_->store->is_shared()) target_->is_obsolete = false;
    notifier->start(0);
  };
}

void Move::report_failure(const Services& services, const StateFolder& target, const std::string& reason) {
  services.log.error("the move failed: " + reason);
  try {
    boundary::replace_file(target.path() / "failure", reason);
  } catch (const std::system_error& error) {
    services.log.error(error.what());
  }
}

void Move::direct(proto::Start& start) const {
  start.set_arrival(order_.backup().empty() ? proto::ARRIVAL_UPGRADE : proto::ARRIVAL_RESTORE);
  *start.mutable_approvals() = order_.approvals();
  *start.mutable_council_keys() = realm_.council_keys();
  start.set_council_threshold(realm_.council_threshold());
  start.set_tenants(realm_.tenants());
}

void Move::finish(const proto::RealmInfo& realm) {
  const Owner owner{realm.realm(), realm.epoch()};
  try {
    target_->location.remember(owner);
  } catch (const std::system_error& error) {
    return then_enter(Phase::kFailed)(error.what());
  }
  phase_ = Phase::kFinishing;
  target_->store->finish_move(owner, then_enter(Phase::kFinished));
}

void Move::commit() {
  const std::filesystem::path& data_dir = services_.folder.path();
  try {
    target_->folder.make_current_in(data_dir);
    services_.state->is_obsolete = true;
  } catch (const std::system_error& error) {
    if (!target_->store->is_shared() && StateFolder::current_in(data_dir).path() != target_->folder.path()) throw;
    // The move stands, but the link might not say so after a power cut. So the old files stay until the next start.
    services_.log.error(error.what());
  }
  target_->is_obsolete = false;
  services_.state = target_;
  services_.log.info("moved to " + target_->folder.path().filename().string());
}

}  // namespace tfaas::host
