#include "host/state.h"

#include <stdexcept>

#include "boundary/files.h"
#include "host/store/sqlite_store.h"

namespace tfaas::host {

namespace fs = std::filesystem;

StateFolder StateFolder::current_in(const fs::path& data_dir) {
  const fs::path link = data_dir / "state";
  if (!fs::exists(fs::symlink_status(link))) return StateFolder(data_dir);
  if (fs::is_symlink(link) && fs::is_directory(link)) return StateFolder(data_dir / fs::read_symlink(link).filename());
  throw std::runtime_error(link.string() +
                           " must be a link to a state-* folder beside it. Copy a data folder with cp -a.");
}

std::string StateFolder::name_of_current_in(const fs::path& data_dir) {
  const fs::path current = current_in(data_dir).path();
  return current == data_dir ? "" : current.filename().string();
}

void StateFolder::make_current_in(const fs::path& data_dir) const {
  const fs::path draft = data_dir / "state.new";
  fs::remove(draft);
  fs::create_directory_symlink(path_.filename(), draft);
  fs::rename(draft, data_dir / "state");
  boundary::flush_folder(data_dir);
}

bool StateFolder::is_move_target(const fs::path& path) {
  constexpr std::string_view kPrefix = "state-";
  const std::string name = path.filename();
  return name.size() == kPrefix.size() + 32 && name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789abcdef", kPrefix.size()) == std::string::npos;
}

void StateFolder::remove() const {
  std::error_code ignored;
  for (const char* name : {"realm.sealed", "store.sqlite", "store.sqlite-wal", "store.sqlite-shm", "store.location",
                           "kept-runtime", "mode.json"}) {
    fs::remove_all(path_ / name, ignored);
  }
  // It stays if it holds more: a data folder, or a failure that the command has yet to read.
  fs::remove(path_, ignored);
}

fs::path StateFolder::runtime() const {
  if (fs::exists(path_ / "kept-runtime")) return path_ / "kept-runtime";
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

State::~State() {
  store.reset();
  if (is_obsolete) folder.remove();
}

std::shared_ptr<State> open_current_state(uv_loop_t& loop, const Options& options) {
  const fs::path& data_dir = options.data_dir;
  // A shared store commits a move before the link does. The target may then have the only copy of a new secret.
  for (const fs::path& entry : fs::directory_iterator(data_dir)) {
    const StateFolder target(entry);
    if (!StateFolder::is_move_target(entry) || !fs::exists(target.sealed_realm())) continue;
    if (StoreLocation(entry).end_interrupted_move(loop, StateFolder::name_of_current_in(data_dir)))
      target.make_current_in(data_dir);
  }
  const StateFolder current = StateFolder::current_in(data_dir);
  // What an interrupted move left behind: its target if it had not succeeded, and else its source.
  if (fs::exists(current.sealed_realm()) && current.path() != data_dir) StateFolder(data_dir).remove();
  for (const fs::path& entry : fs::directory_iterator(data_dir)) {
    if (entry == current.path() || !StateFolder::is_move_target(entry)) continue;
    if (!fs::exists(current.sealed_realm())) {
      throw std::runtime_error(data_dir.string() +
                               " has lost the link \"state\" to the state-* folder with its realm. Make it again.");
    }
    std::error_code ignored;
    fs::remove_all(entry, ignored);
  }

  const StoreLocation location(current.path());
  if (options.ignores_store) {
    return std::make_shared<State>(current, location,
                                   std::make_shared<SqliteStore>(loop, std::make_shared<SqliteFile>(":memory:")));
  }
  using enum StoreLocation::Arrival;
  const StoreLocation::Arrival without_realm = options.joins ? kJoins : kMakesIt;
  return std::make_shared<State>(current, location,
                                 location.open(loop, fs::exists(current.sealed_realm()) ? kHasIt : without_realm));
}

}  // namespace tfaas::host
