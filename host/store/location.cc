#include "host/store/location.h"

#include <utility>

#include "boundary/files.h"
#include "host/redis/backup.h"
#include "host/redis/redis_store.h"
#include "host/store/sqlite_store.h"
#include "host/wait_for.h"

namespace tfaas::host {
namespace {

using View = redis::Index::View;

constexpr const char* kLocationFile = "store.location";
constexpr const char* kSqliteFile = "store.sqlite";

// Empty if a node with this place and arrival may use the store.
std::string misfit_of(const View& view, const proto::StoreLocation& place, StoreLocation::Arrival arrival) {
  if (!view.failure.empty()) return view.failure + ". Check its URL, and that it is up.";
  const std::string& realm = view.owner.realm;
  if (arrival == StoreLocation::Arrival::kMakesIt && !realm.empty()) {
    return "it holds the realm " + realm + ". Join that with --join, or give a new realm a ?prefix= of its own.";
  }
  if (arrival == StoreLocation::Arrival::kJoins && view.current.empty()) {
    return "it is empty. Name the store that the realm's other nodes use, with the same prefix.";
  }
  if (place.realm().empty()) return "";
  if (view.current.empty() || (!realm.empty() && realm != place.realm())) {
    return "it does not hold this folder's realm, " + place.realm() +
           ". Check its URL. If it has lost the records, restore a backup, with `tfaas host restore`.";
  }
  if (view.owner.epoch > place.epoch()) return std::string(kUpgradedElsewhereError);
  if (!realm.empty() && view.owner.epoch < place.epoch()) {
    return "it has gone back to before an upgrade. Restore a backup of this epoch, with `tfaas host restore`.";
  }
  return "";
}

View find_current(uv_loop_t& loop, const proto::StoreLocation& place, StoreLocation::Arrival arrival) {
  const std::shared_ptr<RedisStore> probe = RedisStore::make(loop, place.redis(), RedisStore::new_generation());
  const bool is_new = arrival != StoreLocation::Arrival::kJoins && place.realm().empty();
  View view = wait_for<View>(loop, [&](const auto& done) {
    is_new ? probe->index().create(probe->generation(), done) : probe->index().read(done);
  });
  std::string misfit = misfit_of(view, place, arrival);
  if (misfit.empty() && view.current.empty()) misfit = "a restore is filling it. Try again when that has ended.";
  if (!misfit.empty()) throw std::runtime_error(probe->explain(misfit));
  return view;
}

}  // namespace

StoreLocation::StoreLocation(std::filesystem::path folder) : folder_(std::move(folder)) {
  const std::optional<std::string> saved = boundary::read_file(folder_ / kLocationFile);
  if (saved && (!place_.ParseFromString(*saved) || place_.format_version() != 1)) {
    throw std::runtime_error((folder_ / kLocationFile).string() +
                             " is damaged, or from a newer tfaas. Give --store again, or upgrade.");
  }
}

StoreLocation::StoreLocation(std::filesystem::path folder, proto::StoreLocation place)
    : folder_(std::move(folder)), place_(std::move(place)) {}

std::shared_ptr<Store> StoreLocation::open(uv_loop_t& loop, Arrival arrival) const {
  if (!place_.has_redis())
    return std::make_shared<SqliteStore>(loop, std::make_shared<SqliteFile>(folder_ / kSqliteFile));
  const std::shared_ptr<RedisStore> store =
      RedisStore::make(loop, place_.redis(), find_current(loop, place_, arrival).current);
  // The server's settings can be asked for only once it is known which servers there are.
  wait_for<bool>(loop, [&](const auto& done) {
    store->index().read([&store, done](const View&) { store->check_settings([done] { done(true); }); });
  });
  return store;
}

std::shared_ptr<Store> StoreLocation::make_target(uv_loop_t& loop, const std::string& current_state) {
  if (!place_.has_redis()) return open(loop, Arrival::kHasIt);
  place_.set_moved_from(current_state);
  place_.set_moved_generation(RedisStore::new_generation());
  std::shared_ptr<Store> store = RedisStore::make(loop, place_.redis(), place_.moved_generation());
  save();
  return store;
}

bool StoreLocation::end_interrupted_move(uv_loop_t& loop, const std::string& current_state) const {
  if (place_.moved_generation().empty() || place_.moved_from() != current_state) return false;
  const std::shared_ptr<RedisStore> store = RedisStore::make(loop, place_.redis(), place_.moved_generation());
  const View view =
      wait_for<View>(loop, [&](const auto& done) { store->index().abandon_move(store->generation(), done); });
  if (view.failure.empty()) return view.current == store->generation();
  throw std::runtime_error(store->explain(view.failure + ". Only it knows whether the move to " + folder_.string() +
                                          " took effect. Remove that folder only if the store is gone for good."));
}

void StoreLocation::back_up(uv_loop_t& loop, const std::filesystem::path& file) const {
  if (!place_.has_redis()) return SqliteFile::back_up(folder_ / kSqliteFile, file);
  const View view = find_current(loop, place_, Arrival::kHasIt);
  SqliteFile backup(file);
  backup.in_transaction([&] {
    redis::read_snapshot(loop, place_.redis(), view, [&](const proto::Commit& records) { backup.commit(records); });
  });
  backup.mark_as_backup();
}

void StoreLocation::remember(const Owner& owner) {
  if (!place_.has_redis() || Owner{place_.realm(), place_.epoch()} == owner) return;
  place_.set_realm(owner.realm);
  place_.set_epoch(owner.epoch);
  save();
}

void StoreLocation::save() const { boundary::replace_file(folder_ / kLocationFile, place_.SerializeAsString()); }

}  // namespace tfaas::host
