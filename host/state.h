// A sealed realm, its store, and the runtime that can open them. An upgrade or a restore makes a second state beside
// the first, and one rename then makes that the current one.
#pragma once

#include <filesystem>
#include <memory>

#include "host/options.h"
#include "host/store/location.h"

namespace tfaas::host {

class StateFolder {
 public:
  explicit StateFolder(std::filesystem::path path) : path_(std::move(path)) {}

  // The folder that the link "state" names, or the data folder itself until there is such a link.
  static StateFolder current_in(const std::filesystem::path& data_dir);
  // What that link names. Empty until there is one.
  static std::string name_of_current_in(const std::filesystem::path& data_dir);
  // Atomic and durable.
  void make_current_in(const std::filesystem::path& data_dir) const;
  // Whether it is named as the commands name a new state's folder.
  static bool is_move_target(const std::filesystem::path& path);
  // Never throws. Whatever it leaves goes at the next start.
  void remove() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path sealed_realm() const { return path_ / "realm.sealed"; }
  [[nodiscard]] std::filesystem::path order() const { return path_ / "order"; }
  // The copy of a release's native programs that is kept here, if there is one, and else those of this host's release.
  [[nodiscard]] std::filesystem::path runtime() const;

 private:
  std::filesystem::path path_;
};

// Shared by the runs that use it, and by their requests to the store.
struct State {
  State(StateFolder place, StoreLocation where, std::shared_ptr<Store> records)
      : folder(std::move(place)), location(std::move(where)), store(std::move(records)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  StateFolder folder;
  StoreLocation location;
  std::shared_ptr<Store> store;
  // In place of the host's options, for a state that it has moved to.
  std::filesystem::path gramine_dir;
  uint32_t memory_mb = 0;
  // While this state is being filled.
  std::shared_ptr<Store> source;
  // Writes fail, as they would be lost with this state.
  bool is_frozen = false;
  // Its files go when its last user does.
  bool is_obsolete = false;
};

// For a host that holds the data folder's lock. It runs the loop until a shared store has answered.
std::shared_ptr<State> open_current_state(uv_loop_t& loop, const Options& options);

}  // namespace tfaas::host
