// The store that nodes share: one generation under one prefix, in Redis or Valkey.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/redis/client.h"
#include "host/redis/index.h"
#include "host/redis/records.h"
#include "host/store/store.h"
#include "host/timer.h"

namespace tfaas::host {

class RedisStore : public Store {
 public:
  // Connects when it is first used. Throws if the files for TLS cannot be used.
  static std::shared_ptr<RedisStore> make(uv_loop_t& loop, const proto::RedisOptions& options, std::string generation);
  static std::string new_generation();

  void submit(proto::StoreRequest request, Callback on_reply) override;

  [[nodiscard]] bool is_shared() const override { return true; }
  void watch(const Owner& owner, const std::function<void()>& on_change) override;
  [[nodiscard]] Standing standing() const override;
  [[nodiscard]] bool is_reachable() const override { return failure_.empty() && registry_failure_.empty(); }
  [[nodiscard]] bool is_moving() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override;
  [[nodiscard]] std::shared_ptr<Store> successor() const override;

  [[nodiscard]] std::string generation() const override { return generation_; }
  void begin_move(const Owner& owner, const Store* source, const Done& done) override;
  void finish_move(const Owner& owner, const Done& done) override;
  void abandon_move() override;

  [[nodiscard]] redis::Client& client() { return client_; }
  [[nodiscard]] redis::Index& index() { return index_; }
  [[nodiscard]] std::string explain(const std::string& failure) const;
  // As begin_move(), with the source's generation, if any.
  void freeze(const Owner& owner, const std::string& source, const Done& done, uint64_t notice_ms = 0);
  // Updates warnings().
  void check_settings(const std::function<void()>& then);

 private:
  RedisStore(uv_loop_t& loop, const proto::RedisOptions& options, std::string generation);

  void retire();
  void tick();
  void renew(const redis::Index::Callback& then);
  void finish_again(const redis::Index::Callback& then);
  void find_registry(std::function<void(bool is_there, const std::string& failure)> callback);
  void check_registry();
  void on_view(const redis::Index::View& view);
  [[nodiscard]] bool is_current_or_next() const { return view_.current == generation_ || view_.mover == generation_; }

  redis::Client client_;
  redis::Index index_{client_};
  std::string generation_;
  redis::Records records_{client_, index_, generation_};
  Owner owner_;
  std::function<void()> on_change_;
  // The last that was read, and why it could not be read since.
  redis::Index::View view_;
  std::string failure_;
  // In a cluster, the registry may be on another server than the index.
  std::string registry_failure_;
  std::vector<std::string> unsafe_settings_;
  // Until the outcome is known.
  Done on_move_finished_;
  Timer timer_;
  std::optional<Timer> freeze_timer_;
  uint64_t ticks_ = 0;
  bool is_removing_ = false;
  bool is_checking_registry_ = false;
  bool is_retired_ = false;
};

}  // namespace tfaas::host
