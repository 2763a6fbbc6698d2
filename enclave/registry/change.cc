#include "enclave/registry/change.h"

#include <algorithm>

#include "enclave/registry/history.h"
#include "enclave/registry/quota.h"

namespace tfaas {

void Change::replace_function(const std::string& id, const proto::FunctionEntry& before,
                              const proto::FunctionEntry& after, uint64_t since_ms) {
  const auto count_of = [](const proto::FunctionEntry& entry) { return entry.has_summary() ? 1U : 0U; };
  growth_.set_function_count(growth_.function_count() + count_of(after) - count_of(before));
  replace(function_key(id), before, after);
  replace_schedule(id, before, after, since_ms);
}

void Change::replace_schedule(const std::string& id, const proto::FunctionEntry& before,
                              const proto::FunctionEntry& after, uint64_t since_ms) {
  const auto bytes_of = [](const proto::Cron& cron) { return cron.SerializeAsString(); };
  if (std::ranges::equal(before.crons(), after.crons(), {}, bytes_of, bytes_of)) return;
  proto::ScheduleEntry schedule;
  schedule.set_function_id(id);
  *schedule.mutable_crons() = after.crons();
  schedule.set_since_ms(std::max(before.summary().deployed_at_ms(), since_ms));
  values_[schedule_key(id)] = after.crons().empty() ? std::nullopt : std::optional(schedule.SerializeAsString());
  // Its claim, in enclave/schedules/.
  if (before.crons().empty()) batch_.put(schedule_key(id), "");
  if (after.crons().empty()) batch_.remove(schedule_key(id));
}

void Change::replace_history(const std::string& id, const proto::FunctionHistory& before,
                             proto::FunctionHistory after) {
  if (before.versions().empty() && after.versions().empty()) return;
  growth_.set_history_bytes(growth_.history_bytes() + size_bytes_of(after) - size_bytes_of(before));
  values_[history_key(id)] = value_unless_empty(after);
  histories_[id] = std::move(after);
}

Task<Result<>> Change::commit(const proto::Admission* admission) {
  auto before = co_await read_value<proto::ProviderUsage>(&tree_, usage_key(provider_));
  if (!before) co_return before.failure();
  proto::ProviderUsage usage = *before;
  usage.set_function_count(usage.function_count() + growth_.function_count());
  usage.set_size_bytes(usage.size_bytes() + growth_.size_bytes());
  usage.set_history_bytes(usage.history_bytes() + growth_.history_bytes());
  if (is_storing_) {
    if (auto fits = check_quota(*admission, provider_, *before, usage); !fits) co_return fits;
    const uint64_t max_bytes = quota_of(*admission, provider_)->max_bytes();
    auto trimmed = co_await trim_histories(max_bytes - std::min(max_bytes, usage.size_bytes()), &usage);
    if (!trimmed) co_return trimmed;
  }
  values_[usage_key(provider_)] = value_unless_empty(usage);
  auto committed = co_await tree_.commit(std::move(values_), std::move(batch_));
  has_reached_store_ = committed || committed.failure().may_have_run;
  co_return committed;
}

// The longest history loses first, so that each function keeps a way back for as long as it can.
// It reads no more pages of them than it has to empty.
Task<Result<>> Change::trim_histories(uint64_t max_bytes, proto::ProviderUsage* usage) {
  const auto length_of = [](const auto& entry) { return entry.second.versions_size(); };
  std::string last_name;
  for (bool has_more = true; has_more && usage->history_bytes() > max_bytes;) {
    auto page = co_await read_page<proto::FunctionHistory>(&tree_, history_key(provider_ + "/"), last_name);
    if (!page) co_return page.failure();
    has_more = page->has_more;
    for (proto::FunctionHistory& history : page->entries) {
      if (history.versions().empty()) co_return tampered("an entry of the registry is malformed");
      last_name = history.versions(0).summary().name();
      histories_.try_emplace(provider_ + "/" + last_name, std::move(history));
    }
    while (usage->history_bytes() > max_bytes) {
      const auto longest = std::ranges::max_element(histories_, {}, length_of);
      if (longest == histories_.end() || length_of(*longest) == 0) break;
      usage->set_history_bytes(usage->history_bytes() - drop_oldest(longest->second, batch_));
      values_[history_key(longest->first)] = value_unless_empty(longest->second);
    }
  }
  co_return Ok{};
}

}  // namespace tfaas
