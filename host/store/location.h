// Which store a state's records are in. Each function that takes the loop runs it until the store has answered, so is
// for use before anything else is on it. All throw, with a message for the operator.
#pragma once

#include <uv.h>

#include <filesystem>
#include <memory>

#include "host/store/store.h"
#include "tfaas/host.pb.h"

namespace tfaas::host {

class StoreLocation {
 public:
  // The one that this state's folder remembers.
  explicit StoreLocation(std::filesystem::path folder);
  StoreLocation(std::filesystem::path folder, proto::StoreLocation place);

  // How the enclave will come by its realm.
  enum class Arrival : uint8_t { kHasIt, kMakesIt, kJoins };
  [[nodiscard]] std::shared_ptr<Store> open(uv_loop_t& loop, Arrival arrival) const;
  // An empty store, for a move to fill. This does not wait for it.
  [[nodiscard]] std::shared_ptr<Store> make_target(uv_loop_t& loop, const std::string& current_state);
  // For a move's target, after a crash. Whether the shared store has taken it up. If not, it never will.
  [[nodiscard]] bool end_interrupted_move(uv_loop_t& loop, const std::string& current_state) const;
  // A copy as of one instant, while nodes may be writing. `file` must not exist.
  void back_up(uv_loop_t& loop, const std::filesystem::path& file) const;
  // So that a later start can tell a shared store which has lost these records, or has others.
  void remember(const Owner& owner);

  [[nodiscard]] const proto::StoreLocation& place() const { return place_; }
  // With no password.
  [[nodiscard]] std::string label() const { return place_.has_redis() ? place_.redis().label() : "sqlite"; }

 private:
  void save() const;

  std::filesystem::path folder_;
  proto::StoreLocation place_;
};

}  // namespace tfaas::host
