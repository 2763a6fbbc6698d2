#include "enclave/schedules/schedules.h"

#include <algorithm>
#include <vector>

namespace tfaas {
namespace {

// A due time that no node has claimed by then is skipped.
constexpr std::chrono::minutes kLatestStart(60);
constexpr std::chrono::seconds kLookAgainAfter(5);

Minute minute_of(uint64_t unix_ms) { return Minute(std::chrono::minutes(unix_ms / 60'000)); }

}  // namespace

Schedules::~Schedules() {
  for (const auto& [key, run] : runs_) run.call->abandon();
}

uint64_t Schedules::registry_sequence() const {
  const proto::Checkpoint* head = gateway_.registry().checkpoint();
  return head == nullptr ? 0 : head->sequence();
}

Time Schedules::next_alarm() const {
  const bool has_nothing = empty_at_sequence_ == registry_sequence();
  const bool must_wait = is_looking_ || gateway_.registry().is_store_moving();
  return is_stopped_ || must_wait || has_nothing ? Time::max() : next_look_;
}

void Schedules::supervise(Time now) {
  if (now < next_alarm()) return;
  const Minute minute = std::chrono::floor<std::chrono::minutes>(now);
  is_looking_ = true;
  look(minute).then([this, now, minute](bool is_settled) {
    is_looking_ = false;
    next_look_ = minute + std::chrono::minutes(1);
    if (!is_settled) next_look_ = std::min(next_look_, now + kLookAgainAfter);
  });
}

Task<bool> Schedules::look(Minute now) {
  std::erase_if(settled_, [now](const auto& entry) { return entry.second < now - kLatestStart; });
  std::erase_if(unconfirmed_, [now](const auto& entry) { return entry.second.last < now - kLatestStart; });
  empty_at_sequence_.reset();
  bool is_settled = true;
  std::string last_id;
  for (bool has_more = true; has_more && !is_stopped_;) {
    auto page = co_await gateway_.registry().read_schedules(last_id);
    if (!page) co_return false;
    if (last_id.empty() && page->entries.empty()) empty_at_sequence_ = registry_sequence();
    has_more = page->has_more;
    std::vector<Task<bool>> settling;
    for (proto::ScheduleEntry& schedule : page->entries) {
      last_id = schedule.function_id();
      settling.push_back(settle(std::move(schedule), now));
    }
    for (const Task<bool>& one : settling) is_settled &= co_await one;
    if (has_more) co_await records_.yield();
  }
  co_return is_settled;
}

Task<bool> Schedules::settle(proto::ScheduleEntry schedule, Minute now) {
  const std::string& id = schedule.function_id();
  Minute after = std::max({now - kLatestStart, minute_of(schedule.since_ms()), settled_[id]});
  const auto last_of_all = [&] {
    std::optional<Minute> last;
    for (const proto::Cron& cron : schedule.crons()) last = std::max(last, last_due(cron, after, now));
    return last;
  };
  // Twice, as whoever won the claim may have a clock that is behind.
  for (int tries_left = 2; last_of_all(); --tries_left) {
    if (tries_left == 0) co_return false;
    auto stored = co_await records_.find_stamped(schedule_key(id));
    if (!stored && stored.failure().code != proto::ERROR_CODE_INTEGRITY) co_return false;
    proto::ScheduleClaim claim;
    if (!stored || !stored->plaintext || !claim.ParseFromString(*stored->plaintext)) {
      log_not_run(id, {proto::ERROR_CODE_INTEGRITY,
                       "The store has lost or changed the record of its last run. Deploy it without `crons`, and then "
                       "with them."});
      break;
    }
    const auto unconfirmed = unconfirmed_.extract(id);
    const bool is_own =
        unconfirmed && (unconfirmed.mapped().stamp == stored->stamp || unconfirmed.mapped().replaced == stored->stamp);
    const Minute claimed = minute_of(claim.last_due_ms());
    after = std::max(after, is_own ? unconfirmed.mapped().after : claimed);
    const std::optional<Minute> last = last_of_all();
    if (!last) break;
    if (*last > claimed) {
      claim.set_last_due_ms(to_unix_ms(*last));
      Records::Batch batch(records_);
      batch.expect(schedule_key(id), stored->stamp);
      Records::Stamp stamp = batch.put(schedule_key(id), claim.SerializeAsString());
      if (!co_await records_.commit(std::move(batch))) {
        unconfirmed_[id] = {std::move(stamp), after, *last, is_own ? stored->stamp : ""};
        continue;
      }
    }
    for (const proto::Cron& cron : schedule.crons()) {
      if (const std::optional<Minute> due = last_due(cron, after, now)) start(id, cron, *due);
    }
    break;
  }
  settled_[id] = now;
  co_return true;
}

void Schedules::start(const std::string& function_id, const proto::Cron& cron, Minute due) {
  const CallRef call = gateway_.new_call(*this, 0);
  call->input = Call::Input::kJson;
  Bytes input = R"({"cron":")" + cron.text() + R"(","scheduledTime":)" + std::to_string(to_unix_ms(due)) + "}";
  const size_t input_bytes = input.size();
  runs_[call.get()] = {call, function_id, std::move(input)};
  gateway_.admit(call, {.provider = std::string(provider_of(function_id)),
                        .function_id = function_id,
                        .declared_input_bytes = input_bytes,
                        .caller = Caller{.kind = Caller::Kind::kCron}});
}

void Schedules::on_admitted(Call& call) {
  const Run run = runs_.at(&call);
  call.add_input(run.input);
  call.end_input();
  gateway_.submit(run.call);
}

// A call that may have run has logged its own failure, and a function that is gone has no log.
void Schedules::on_result(Call& call, Result<Value> result) {
  const auto run = runs_.extract(&call);
  if (result || result.failure().may_have_run || result.failure().code == proto::ERROR_CODE_NOT_FOUND) return;
  log_not_run(run.mapped().function_id, result.failure());
}

void Schedules::log_not_run(const std::string& function_id, const Failure& failure) {
  proto::LogEntry entry;
  entry.set_level(proto::LOG_LEVEL_ERROR);
  entry.set_code(name_of(failure.code));
  entry.set_message("A scheduled run did not start. " + failure.message);
  gateway_.registry().logs().add(Function{.id = function_id}, std::move(entry));
}

}  // namespace tfaas
