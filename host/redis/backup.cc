#include "host/redis/backup.h"

#include <stdexcept>

#include "host/redis/redis_store.h"
#include "host/wait_for.h"

namespace tfaas::host::redis {
namespace {

class Snapshot {
 public:
  Snapshot(uv_loop_t& loop, const proto::RedisOptions& options)
      : loop_(loop), store_(RedisStore::make(loop, options, std::string(kBackupMark) + RedisStore::new_generation())) {}
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() {
    wait_for<Index::View>(loop_, [&](const auto& done) { index_.abandon_move(generation_, done); });
    wait_for<std::string>(loop_, [&](const auto& done) { index_.remove(generation_, done); });
  }

  void take(const Index::View& view) {
    const auto refusal =
        wait_for<std::string>(loop_, [&](const auto& done) { store_->freeze(view.owner, view.current, done); });
    if (!refusal.empty()) throw std::runtime_error(refusal);
    check(wait_for<std::string>(loop_, [&](const auto& done) { index_.copy(view.current, generation_, done); }));
    check_kept(wait_for<Index::View>(loop_, [&](const auto& done) { index_.keep_copy(generation_, done); }));
  }

  void read(const std::function<void(const proto::Commit&)>& on_records) {
    Index::Partitions partitions;
    check(wait_for<std::string>(loop_, [&](const auto& done) {
      index_.list(generation_, [&partitions, done](Index::Partitions listed, const std::string& failure) {
        partitions = std::move(listed);
        done(failure);
      });
    }));
    for (const std::string& partition : partitions) {
      std::string cursor = "0";
      do {
        on_records(scan(index_.key_of(generation_, partition), cursor));
      } while (cursor != "0");
    }
    check_kept(wait_for<Index::View>(loop_, [&](const auto& done) { index_.renew(generation_, {}, done); }));
  }

 private:
  proto::Commit scan(const std::string& key, std::string& cursor) {
    proto::Commit records;
    check(wait_for<std::string>(loop_, [&](const auto& done) {
      const auto on_page = [&records, &cursor, done](const Reply& page, const std::string& failure) {
        cursor = page[0].text();
        for (size_t i = 0; i < page[1].size(); i += 2) {
          if (page[1][i].text() == kFrozenField) continue;
          proto::Put* put = records.add_puts();
          put->set_name(page[1][i].text());
          put->set_value(page[1][i + 1].text());
        }
        done(failure);
      };
      store_->client().send({slot_of(key), encode({"HSCAN", key, cursor, "COUNT", "100"})}, on_page);
    }));
    return records;
  }

  void check(const std::string& failure) const {
    if (!failure.empty()) throw std::runtime_error(store_->explain(failure + "."));
  }

  void check_kept(const Index::View& view) const {
    check(view.failure.empty() && !view.is_kept ? "it was out of reach for too long" : view.failure);
  }

  uv_loop_t& loop_;
  std::shared_ptr<RedisStore> store_;
  Index& index_ = store_->index();
  std::string generation_ = store_->generation();
};

}  // namespace

void read_snapshot(uv_loop_t& loop, const proto::RedisOptions& options, const Index::View& view,
                   const std::function<void(const proto::Commit&)>& on_records) {
  Snapshot snapshot(loop, options);
  snapshot.take(view);
  snapshot.read(on_records);
}

}  // namespace tfaas::host::redis
