// One upgrade or restore: a run of the enclave fills a new state, while the current one serves calls and takes no
// change. sdk/host/move.ts orders it, and learns the outcome from the data folder.
#pragma once

#include <memory>
#include <string>

#include "host/services.h"
#include "tfaas/host.pb.h"

namespace tfaas::host {

class Move {
 public:
  // Throws if the folder's order cannot be carried out.
  Move(Services& services, const StateFolder& target);
  Move(const Move&) = delete;
  Move& operator=(const Move&) = delete;
  ~Move();

  // Tells the command, and the log.
  static void report_failure(const Services& services, const StateFolder& target, const std::string& reason);

  [[nodiscard]] const std::shared_ptr<State>& target() const { return target_; }
  // Turns the Start of an ordinary run into that of the one that moves.
  void direct(proto::Start& start, const proto::RealmInfo& realm) const;
  // Once that run is ready. Throws only if the old state is still the current one.
  void commit();

 private:
  Services& services_;
  proto::MoveOrder order_;
  std::shared_ptr<State> target_;
};

}  // namespace tfaas::host
