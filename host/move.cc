#include "host/move.h"

#include <stdexcept>

#include "boundary/files.h"

namespace tfaas::host {

Move::Move(Services& services, const StateFolder& target) : services_(services) {
  const std::string order = boundary::read_file(target.order()).value_or("");
  std::filesystem::remove(target.order());
  if (!order_.ParseFromString(order) || order_.format_version() != 1) {
    throw std::runtime_error("the running host is too old for this order. Stop it, and try again.");
  }
  auto source = order_.backup().empty() ? services.state->store : SqliteStore::open_backup(order_.backup());
  target_ = std::make_shared<State>(target, target.store());
  target_->source = std::move(source);
  target_->gramine_dir = order_.gramine_dir();
  target_->memory_mb = order_.memory_mb() != 0 ? order_.memory_mb() : services.state->memory_mb;
  target_->is_obsolete = true;
  services.state->is_frozen = true;
}

Move::~Move() {
  target_->source.reset();
  services_.state->is_frozen = false;
}

void Move::report_failure(const Services& services, const StateFolder& target, const std::string& reason) {
  services.log.error("the move failed: " + reason);
  try {
    boundary::replace_file(target.path() / "failure", reason);
  } catch (const std::system_error& error) {
    services.log.error(error.what());
  }
}

void Move::direct(proto::Start& start, const proto::RealmInfo& realm) const {
  start.set_arrival(order_.backup().empty() ? proto::ARRIVAL_UPGRADE : proto::ARRIVAL_RESTORE);
  *start.mutable_approvals() = order_.approvals();
  *start.mutable_council_keys() = realm.council_keys();
  start.set_council_threshold(realm.council_threshold());
  start.set_tenants(realm.tenants());
}

void Move::commit() {
  const std::filesystem::path& data_dir = services_.folder.path();
  try {
    target_->folder.make_current_in(data_dir);
    services_.state->is_obsolete = true;
  } catch (const std::system_error& error) {
    if (StateFolder::current_in(data_dir).path() != target_->folder.path()) throw;
    // The link has changed, but a power cut might undo that. So the old files stay until the next start.
    services_.log.error(error.what());
  }
  target_->is_obsolete = false;
  services_.state = target_;
  services_.log.info("moved to " + target_->folder.path().filename().string());
}

}  // namespace tfaas::host
