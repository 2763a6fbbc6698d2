// One function's state, as one node serves it. Runs under the enclave's lock.
//
// Requests are served in rounds. A round reads the head once, if others may have replaced it, and answers its reads
// from that. Then it applies its writes in order, and commits them together. If another node is quicker, they go again.
#pragma once

#include "enclave/state/claims.h"
#include "enclave/state/draft.h"
#include "enclave/state/turn.h"

namespace tfaas::state {

class State;

// What all states of one node share.
struct Surroundings {
  Records& records;
  std::function<Time()> now;
  // Is given a state's name.
  std::function<uint64_t(const std::string&)> max_bytes_of;
  // The state's alarm() has changed from this.
  std::function<void(const std::shared_ptr<State>&, Time)> on_alarm;
  Bytes checkpoint_key;
  NodeCache cache{32 * kMiB};
  uint64_t node = 1;
  bool is_store_shared = false;
};

class State : public std::enable_shared_from_this<State> {
 public:
  // `name` is its function's id, a slash, and its scope.
  State(Surroundings& around, std::string name, Bytes id)
      : name(std::move(name)), id(std::move(id)), around_(around), tree_(around.records, this->id, around.cache) {}

  // It may be answered at once.
  void submit(Request request);
  // When it next needs a round.
  [[nodiscard]] Time alarm() const { return alarm_; }
  void start_round();

  // Others may have written since it was last read.
  void doubt() { is_stale_ = true; }
  void mark_deleted() { is_deleted_ = true; }
  // It is deleted, or looks as if it might be.
  [[nodiscard]] bool is_lost() const { return is_deleted_ || (tree_.has_head() && tree_.is_in_doubt()); }

  // Of the latest head that it has seen. Null until it has seen one.
  const proto::Checkpoint* checkpoint();

  const std::string name;
  const Bytes id;

 private:
  struct Round {
    Requests reads;
    Requests writes;
    // When to try again what it leaves.
    Time wake_at = Time::max();

    void wake_by(Time time) { wake_at = std::min(wake_at, time); }
  };

  [[nodiscard]] uint64_t now_ms() const { return static_cast<uint64_t>(to_unix_ms(around_.now())); }
  [[nodiscard]] bool is_contended(Time now) const { return around_.is_store_shared && now < contended_until_; }
  void set_alarm(Time alarm);
  Task<Ok> run_round(std::shared_ptr<State> self);
  Task<Result<>> serve(Round* round);
  Task<Result<>> read_head(const Round* round);
  Task<Result<bool>> wait_for_turn(Round* round);
  Task<Result<>> write(Round* round);
  void settle(Requests& taken, std::vector<std::optional<Result<Answer>>>& answers);
  Task<Ok> grant_claims(Round* round);

  Surroundings& around_;
  SealedTree tree_;
  Turn turn_{tree_.records()};
  Claims claims_;
  Requests reads_;
  Requests writes_;
  Time alarm_ = Time::max();
  Time contended_until_;
  Time turn_rests_until_;
  bool is_in_round_ = false;
  bool has_news_ = false;
  bool wants_turn_ = false;
  bool is_stale_ = false;
  bool is_deleted_ = false;
  proto::Checkpoint checkpoint_;
};

using StateRef = std::shared_ptr<State>;

}  // namespace tfaas::state
