// One upgrade or restore: a run of the enclave fills a new state, while the current one serves calls and takes no
// change. sdk/host/move.ts orders it, and learns the outcome from the data folder.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "host/services.h"
#include "host/timer.h"
#include "tfaas/host.pb.h"

namespace tfaas::host {

class Move {
 public:
  // A shared store takes a while for the first and the third. During the third, the move cannot be given up.
  enum class Phase : uint8_t { kFreezing, kFilling, kFinishing, kFinished, kFailed };

  // Throws if the folder's order cannot be carried out. `on_change` hears of a new phase, and may destroy the move.
  Move(Services& services, const StateFolder& target, proto::RealmInfo realm, std::function<void()> on_change);
  Move(const Move&) = delete;
  Move& operator=(const Move&) = delete;
  ~Move();

  // Tells the command, and the log.
  static void report_failure(const Services& services, const StateFolder& target, const std::string& reason);

  [[nodiscard]] const std::shared_ptr<State>& target() const { return target_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }
  // Turns the Start of an ordinary run into that of the one that moves.
  void direct(proto::Start& start) const;
  // Once that run is ready, with its realm.
  void finish(const proto::RealmInfo& realm);
  // Once it has finished. Throws only if the old state is still the current one.
  void commit();

 private:
  Store::Done then_enter(Phase phase);

  Services& services_;
  proto::RealmInfo realm_;
  proto::MoveOrder order_;
  std::shared_ptr<State> target_;
  Phase phase_ = Phase::kFreezing;
  std::string failure_;
  // Also tells the store's callbacks whether the move still exists.
  std::shared_ptr<Timer> notifier_;
};

}  // namespace tfaas::host
