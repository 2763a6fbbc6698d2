#include "host/redis/redis_store.h"

#include <utility>

#include "host/hex.h"
#include "host/redis/settings.h"

namespace tfaas::host {
namespace {

constexpr uint64_t kTickMs = 500;
// For every node to hear of an upgrade, and for the calls that it had begun to make their writes.
constexpr uint64_t kUpgradeNoticeMs = kTickMs + 2'000;
constexpr uint64_t kTicksPerSettingsCheck = 20;
constexpr size_t kGenerationBytes = 6;
// The one record whose name is fixed.
constexpr std::string_view kRegistryHead = "registry";

std::string explain_unbegun(const redis::Index::View& view, const Owner& owner) {
  if (!view.mover.empty()) return "another backup, upgrade or restore is under way. Try again when that has ended.";
  if (!view.owner.realm.empty() && view.owner.realm != owner.realm) {
    return "it holds another realm, " + view.owner.realm + ". Give this one a ?prefix= of its own.";
  }
  if (view.owner.epoch > owner.epoch) return std::string(kUpgradedElsewhereError);
  return "its records have just been replaced, or lost. Try again.";
}

}  // namespace

std::shared_ptr<RedisStore> RedisStore::make(uv_loop_t& loop, const proto::RedisOptions& options,
                                             std::string generation) {
  return {new RedisStore(loop, options, std::move(generation)), [](RedisStore* store) { store->retire(); }};
}

std::string RedisStore::new_generation() {
  std::string bytes(kGenerationBytes, '\0');
  check_uv(uv_random(nullptr, nullptr, bytes.data(), bytes.size(), 0, nullptr), "cannot get random bytes");
  return to_hex(bytes);
}

RedisStore::RedisStore(uv_loop_t& loop, const proto::RedisOptions& options, std::string generation)
    : client_(loop, options), generation_(std::move(generation)), timer_(loop, [this] { tick(); }) {
  view_.current = generation_;
  timer_.start(kTickMs);
}

// Its last user may let go of it inside one of its own callbacks, or with a command on its way. So a later tick ends
// it.
void RedisStore::retire() {
  is_retired_ = true;
  if (freeze_timer_) freeze_timer_->stop();
  timer_.start(0);
}

void RedisStore::submit(proto::StoreRequest request, Callback on_reply) {
  records_.submit(std::move(request), std::move(on_reply));
}

void RedisStore::watch(const Owner& owner, const std::function<void()>& on_change) {
  owner_ = owner;
  on_change_ = on_change;
  ticks_ = 0;
  renew([this](const redis::Index::View& view) { on_view(view); });
}

void RedisStore::tick() {
  if (is_retired_ && client_.is_idle()) {
    delete this;
    return;
  }
  if (is_retired_) return timer_.start(kTickMs);
  const auto then = [this](const redis::Index::View& view) {
    timer_.start(kTickMs);
    on_view(view);
  };
  // A failover may have lost the end of the move that this node now serves from.
  const bool must_finish = (on_move_finished_ || on_change_) && view_.mover == generation_;
  must_finish ? finish_again(then) : renew(then);
  if (ticks_++ % kTicksPerSettingsCheck == 0 && on_change_) check_settings([] {});
  if (on_change_) check_registry();
}

void RedisStore::renew(const redis::Index::Callback& then) {
  on_change_ ? index_.serve(generation_, owner_, then) : index_.renew(generation_, owner_, then);
}

// A failover may also have lost the last records of the move, which ends with the registry's head, or its freeze.
void RedisStore::finish_again(const redis::Index::Callback& then) {
  find_registry([this, then](bool is_whole, const std::string& unread) {
    if (!unread.empty()) return renew(then);
    if (!is_whole) return index_.abandon_move(generation_, then);
    index_.freeze(view_.current, generation_, [this, then](const std::string& failure) {
      failure.empty() ? index_.finish_move(generation_, owner_, then) : renew(then);
    });
  });
}

void RedisStore::find_registry(std::function<void(bool, const std::string&)> callback) {
  const std::string key = index_.key_of(generation_, redis::Index::name_of(""));
  client_.send({redis::slot_of(key), redis::encode({"HEXISTS", key, kRegistryHead})},
               [callback = std::move(callback)](const redis::Reply& reply, const std::string& failure) {
                 callback(reply.integer() == 1, failure);
               });
}

// No tick waits for it, as the index must be renewed meanwhile.
void RedisStore::check_registry() {
  if (std::exchange(is_checking_registry_, true)) return;
  find_registry([this](bool, const std::string& failure) {
    is_checking_registry_ = false;
    registry_failure_ = failure;
  });
}

void RedisStore::check_settings(const std::function<void()>& then) {
  redis::check_settings(client_, [this, then](std::optional<std::vector<std::string>> warnings) {
    if (warnings) unsafe_settings_ = std::move(*warnings);
    then();
  });
}

void RedisStore::on_view(const redis::Index::View& view) {
  if (is_retired_) return;
  failure_ = view.failure;
  if (failure_.empty()) view_ = view;
  if (failure_.empty() && on_move_finished_ && view.mover != generation_) {
    const bool is_done = view.current == generation_;
    std::exchange(on_move_finished_, nullptr)(is_done ? "" : explain("it was out of reach for too long. Try again."));
  }
  if (!on_change_) return;
  if (!view.removable.empty() && !std::exchange(is_removing_, true)) {
    index_.remove(view.removable.front(), [this](const std::string&) { is_removing_ = false; });
  }
  std::function<void()>{on_change_}();
}

Store::Standing RedisStore::standing() const {
  if (is_current_or_next() || view_.owner.realm != owner_.realm || owner_.realm.empty()) return Standing::kCurrent;
  if (view_.owner.epoch > owner_.epoch) return Standing::kUpgradedElsewhere;
  return view_.owner == owner_ ? Standing::kRestoredElsewhere : Standing::kCurrent;
}

bool RedisStore::is_moving() const {
  const bool has_other_mover = failure_.empty() && !view_.mover.empty() && view_.mover != generation_;
  // A backup is over long before the next tick could say so.
  return (has_other_mover && !view_.mover.starts_with(redis::kBackupMark)) || standing() != Standing::kCurrent;
}

std::vector<std::string> RedisStore::warnings() const {
  std::vector<std::string> warnings = unsafe_settings_;
  if (!is_reachable()) {
    warnings.push_back("the store is failing: " + (failure_.empty() ? registry_failure_ : failure_) + ".");
  } else if (standing() == Standing::kCurrent && !is_current_or_next()) {
    warnings.emplace_back("the store has lost this realm's records. Restore a backup, with `tfaas host restore`.");
  }
  return warnings;
}

std::shared_ptr<Store> RedisStore::successor() const {
  const std::shared_ptr<RedisStore> store = make(client_.loop(), client_.options(), view_.current);
  store->unsafe_settings_ = unsafe_settings_;
  return store;
}

void RedisStore::begin_move(const Owner& owner, const Store* source, const Done& done) {
  source == nullptr ? freeze(owner, "", done) : freeze(owner, source->generation(), done, kUpgradeNoticeMs);
}

void RedisStore::freeze(const Owner& owner, const std::string& source, const Done& done, uint64_t notice_ms) {
  index_.begin_move(generation_, owner, source, [this, owner, notice_ms, done](const redis::Index::View& view) {
    if (!view.failure.empty()) return done(explain(view.failure + "."));
    if (view.mover != generation_) return done(explain(explain_unbegun(view, owner)));
    const auto freeze_current = [this, current = view.current, done] {
      index_.freeze(current, generation_,
                    [this, done](const std::string& failure) { done(failure.empty() ? "" : explain(failure + ".")); });
    };
    if (notice_ms == 0) return freeze_current();
    if (!is_retired_) freeze_timer_.emplace(client_.loop(), freeze_current).start(notice_ms);
  });
}

void RedisStore::finish_move(const Owner& owner, const Done& done) {
  owner_ = owner;
  on_move_finished_ = done;
  index_.finish_move(generation_, owner, [this](const redis::Index::View& view) { on_view(view); });
}

void RedisStore::abandon_move() {
  on_move_finished_ = nullptr;
  if (freeze_timer_) freeze_timer_->stop();
  index_.abandon_move(generation_, [](const redis::Index::View&) {});
}

std::string RedisStore::explain(const std::string& failure) const {
  return "cannot use the store " + client_.options().label() + ": " + failure;
}

}  // namespace tfaas::host
