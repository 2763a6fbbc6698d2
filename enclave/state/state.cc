#include "enclave/state/state.h"

#include <algorithm>

#include "enclave/state/state_checkpoint.h"

namespace tfaas::state {
namespace {

using std::chrono::milliseconds;

constexpr Time kAtOnce{};
constexpr size_t kRoundBytes = 2 * kMiB;
// A page that a transaction has listed is short to name, but is read again in full to check it.
constexpr size_t kSeenPageBytes = 16 * kKiB;
constexpr milliseconds kTurnPoll(2);
constexpr milliseconds kLeasePoll(20);
// Also so that those who no longer want a lease leave the line.
constexpr milliseconds kLongestLeaseWait(1000);
constexpr milliseconds kContentionLasts(1000);

Failure gave_up() {
  return {proto::ERROR_CODE_UNAVAILABLE, "The call that waited for this lease has ended, or its caller has gone."};
}

}  // namespace

void State::submit(Request request) {
  if (is_deleted_) return request.on_done(deleted());
  // A commit that is under way has not been acknowledged, so the head before it is still the current one.
  if (request.kind == Request::Kind::kGet && !around_.is_store_shared && !is_stale_ && !tree_.is_in_doubt()) {
    if (std::optional<Answer> answer = answer_from_cache(tree_, around_.cache, request.key, now_ms()))
      return request.on_done(std::move(*answer));
  }
  if (request.kind == Request::Kind::kCheck && !tree_.is_in_doubt() && tree_.is_known_to_extend(request.ancestor))
    return request.on_done(Answer{});
  // A transaction with a claim goes before the writes that wait for it.
  Requests& line = request.is_read() ? reads_ : writes_;
  line.insert(request.ticket != 0 ? line.begin() : line.end(), std::move(request));
  has_news_ = true;
  if (!is_in_round_) set_alarm(kAtOnce);
}

void State::set_alarm(Time alarm) {
  const Time before = std::exchange(alarm_, alarm);
  if (before != alarm) around_.on_alarm(shared_from_this(), before);
}

const proto::Checkpoint* State::checkpoint() {
  if (!tree_.has_head() || is_deleted_) return nullptr;
  const proto::StateWriter& last = *tree_.head().writers().rbegin();
  if (checkpoint_.sequence() != last.sequence() || checkpoint_.head_sha256() != last.id())
    checkpoint_ = make_checkpoint(around_.checkpoint_key, name, id, tree_.version());
  return &checkpoint_;
}

void State::start_round() {
  if (!is_in_round_) std::ignore = run_round(shared_from_this());
}

Task<Ok> State::run_round([[maybe_unused]] std::shared_ptr<State> self) {
  is_in_round_ = true;
  has_news_ = false;
  set_alarm(Time::max());
  Round round{.reads = std::exchange(reads_, {}), .writes = std::exchange(writes_, {})};
  const Result<> served = co_await serve(&round);
  if (!served && served.failure().is_conflict) {
    wants_turn_ = true;
    round.wake_by(kAtOnce);
  } else if (!served) {
    for (const Request& request : std::exchange(round.reads, {})) request.on_done(served.failure());
    for (const Request& request : std::exchange(round.writes, {})) request.on_done(served.failure());
    claims_.fail_waiting(served.failure());
    wants_turn_ = false;
  }
  co_await grant_claims(&round);

  if (has_news_ || !round.reads.empty()) round.wake_by(kAtOnce);
  round.wake_by(claims_.next_expiry());
  reads_.splice(reads_.begin(), round.reads);
  writes_.splice(std::ranges::find(writes_, 0U, &Request::ticket), round.writes);
  is_in_round_ = false;
  set_alarm(round.wake_at);
  co_return Ok{};
}

Task<Result<>> State::serve(Round* round) {
  claims_.expire(around_.now());
  if (auto read = co_await read_head(round); !read) co_return read;
  if (!round->reads.empty()) {
    auto answered = co_await answer_reads(&tree_, &around_.cache, &round->reads, now_ms());
    if (!answered) {
      Failure failure = co_await tree_.explain(answered.failure());
      if (!failure.is_conflict) {
        for (const Request& request : std::exchange(round->reads, {})) request.on_done(failure);
      }
      // Readers too can lose each race.
      wants_turn_ |= failure.is_conflict;
    }
  }
  auto may_write = co_await wait_for_turn(round);
  if (!may_write) co_return may_write.failure();
  if (*may_write && round->reads.empty()) wants_turn_ = false;
  if (!*may_write || round->writes.empty()) co_return Ok{};
  co_return co_await write(round);
}

Task<Result<>> State::read_head(const Round* round) {
  if (is_deleted_) co_return deleted();
  const auto has = [](const Requests& requests, Request::Kind kind) {
    return std::ranges::find(requests, kind, &Request::kind) != requests.end();
  };
  const bool accepts_rollback = has(round->writes, Request::Kind::kAcceptRollback);
  // A client's checkpoint may be of a head that this node has yet to see, whatever the host says of its store.
  if (!around_.is_store_shared && !is_stale_ && !tree_.is_in_doubt() && !accepts_rollback &&
      !has(round->reads, Request::Kind::kCheck)) {
    co_return Ok{};
  }
  const bool needs_turn = !round->writes.empty() || wants_turn_ || claims_.has_waiting() || turn_.is_own();
  std::optional<Task<Ok>> looking;
  if (around_.is_store_shared && needs_turn) looking = turn_.look(around_.now());
  const bool had_head = tree_.has_head();
  auto has_moved = co_await tree_.refresh(accepts_rollback);
  if (looking) co_await *looking;
  if (!has_moved) co_return has_moved.failure();
  is_stale_ = false;
  if (*has_moved && had_head) contended_until_ = around_.now() + kContentionLasts;
  is_deleted_ |= tree_.head().is_deleted();
  co_return is_deleted_ ? Result<>(deleted()) : Ok{};
}

// False if this round must not commit.
Task<Result<bool>> State::wait_for_turn(Round* round) {
  const Time now = around_.now();
  const bool is_for_claims = claims_.has_waiting() && is_contended(now);
  const bool has_work = !round->reads.empty() || !round->writes.empty() || is_for_claims;
  if (!around_.is_store_shared || !has_work) co_return true;
  if (turn_.is_anothers(now)) {
    wants_turn_ = true;
    contended_until_ = now + kContentionLasts;
    round->wake_by(now + kTurnPoll);
    co_return false;
  }
  const Duration need = is_for_claims ? claims_.longest_wanted() : Duration();
  const bool has_enough = turn_.lasts(now, need) || turn_.is_used_up(now);
  if ((!wants_turn_ && !is_for_claims) || has_enough) co_return true;
  if (now < turn_rests_until_) {
    round->wake_by(turn_rests_until_);
    co_return false;
  }
  if (auto taken = co_await turn_.take(now, need); !taken) co_return taken.failure();
  // The head may have moved meanwhile.
  round->wake_by(kAtOnce);
  co_return false;
}

Task<Result<>> State::write(Round* round) {
  Requests taken;
  size_t size_bytes = 0;
  for (auto next = round->writes.begin(); next != round->writes.end() && size_bytes < kRoundBytes;) {
    const auto request = next++;
    // A claim ends with its transaction, which is then first in line until it is committed.
    claims_.end(request->ticket);
    if (claims_.hold_up(*request)) continue;
    const bool may_wait = !request->writes.empty() && request->writes.front().kind == Write::Kind::kAcquire;
    if (may_wait && !request->is_wanted()) {
      request->on_done(gave_up());
      round->writes.erase(request);
      continue;
    }
    size_bytes += may_wait ? 0 : request->size_bytes() + (request->ranges.size() * kSeenPageBytes);
    taken.splice(taken.end(), round->writes, request);
  }
  if (size_bytes >= kRoundBytes) round->wake_by(kAtOnce);
  if (taken.empty()) co_return Ok{};

  Draft draft(tree_, {now_ms(), around_.max_bytes_of(name), around_.node});
  Result<> outcome = co_await draft.prepare(&taken);
  if (!outcome) outcome = co_await tree_.explain(outcome.failure());
  std::vector<std::optional<Result<Answer>>> answers;
  if (outcome) {
    answers.reserve(taken.size());
    for (const Request& request : taken) answers.push_back(draft.apply(request));
  }
  if (outcome && !draft.is_empty()) {
    Records::Batch batch(tree_.records());
    if (!claims_.has_waiting() && !claims_.has_granted()) turn_.give_up_with(batch);
    outcome = co_await draft.commit(std::move(batch));
  }
  if (outcome) settle(taken, answers);
  if (outcome && !taken.empty()) {
    // The commit may have released the lease that they wait for.
    const Time now = around_.now();
    const uint64_t ends_ms = std::min(draft.wait_ends_ms(), now_ms() + kLongestLeaseWait.count());
    round->wake_by(draft.is_empty() ? Time(milliseconds(ends_ms)) : kAtOnce);
    if (around_.is_store_shared) round->wake_by(now + kLeasePoll);
  }
  round->writes.splice(round->writes.begin(), taken);
  co_return outcome;
}

// Leaves those that wait for a lease.
void State::settle(Requests& taken, std::vector<std::optional<Result<Answer>>>& answers) {
  auto next = taken.begin();
  for (std::optional<Result<Answer>>& answer : answers) {
    const auto request = next++;
    if (!answer) continue;
    if (*answer && (*answer)->kind == Answer::Kind::kConflict) {
      claims_.add(std::move(*request));
    } else {
      request->on_done(std::move(*answer));
    }
    taken.erase(request);
  }
}

// A claim binds only this node, so while others write too, it is granted only in this node's turn.
Task<Ok> State::grant_claims(Round* round) {
  const Time now = around_.now();
  if (!is_contended(now) || (turn_.lasts(now, claims_.longest_wanted()) && !turn_.is_used_up(now))) {
    claims_.grant(now);
  } else if (claims_.has_waiting() && !claims_.has_granted()) {
    round->wake_by(turn_.is_anothers(now) ? now + kTurnPoll : turn_rests_until_);
  }
  const bool needs_turn = claims_.has_granted() || wants_turn_ || (claims_.has_waiting() && !turn_.is_used_up(now));
  if (turn_.is_own() && !needs_turn) {
    co_await turn_.give_up();
    turn_rests_until_ = around_.now() + 2 * kTurnPoll;
  }
  co_return Ok{};
}

}  // namespace tfaas::state
