#include "enclave/logs/logs.h"

#include <algorithm>
#include <set>

#include "enclave/base/limits.h"
#include "enclave/logs/log_batch.h"

namespace tfaas {
namespace {

constexpr std::chrono::seconds kFlushAfter(1);
// These two bound how long a reader waits behind one commit.
constexpr size_t kCommitBytes = kMiB;
constexpr size_t kFunctionsPerCommit = 256;
// A read outlives a connection that closes, so the limits on connections do not bound these.
constexpr size_t kMaxReadsPerProvider = 256;

Task<Result<proto::LogPage>> read_log_page(Records* records, std::string id, proto::ReadLogs request) {
  auto journal = co_await open_log(records, id);
  if (!journal) co_return journal.failure();
  const uint64_t position = request.series() == journal->series() ? request.position() : 0;
  if (position > journal->end()) {
    co_return Failure{proto::ERROR_CODE_INTEGRITY,
                      "This function's log was rolled back: it lacks entries that this reader has seen. Ask the "
                      "operator whether the store was restored from a copy, and read it again from its start."};
  }
  proto::LogPage page;
  page.set_series(journal->series());
  page.set_begin(std::max(position, journal->begin()));
  page.set_end(page.begin());
  page.set_last_end(journal->end());
  if (page.begin() == journal->end()) co_return page;
  page.set_end(journal->end_of_segment(page.begin()));
  auto entries = co_await journal->read(page.begin());
  if (!entries && entries.failure().code != proto::ERROR_CODE_INTEGRITY) co_return entries.failure();
  if (!entries) co_return page;
  for (Bytes& entry : *entries) page.add_entries(std::move(entry));
  co_return page;
}

}  // namespace

void Logs::add(const Function& function, proto::LogEntry entry) {
  if (function.is_deleted || is_closed_) return;
  const Time now = clock_.now();
  entry.set_time_ms(to_unix_ms(now));
  entry.set_hash(function.hash);
  buffers_.add(function.id, entry.SerializeAsString(), !entry.code().empty());
  flush_at_ = std::min(flush_at_, now + kFlushAfter);
  tell_watches(function.id);
}

void Logs::tell_watches(const std::string& id) {
  for (uint64_t number = 0; !watches_.empty();) {
    const auto next = watches_.upper_bound({id, number});
    if (next == watches_.end() || next->first.first != id) return;
    number = next->first.second;
    const std::function<void()> on_change = next->second;
    on_change();
  }
}

Time Logs::next_alarm() const {
  const bool wakes_watches = is_store_shared_ && !watches_.empty();
  return std::min(is_flushing_ ? Time::max() : flush_at_, wakes_watches ? wake_watches_at_ : Time::max());
}

void Logs::supervise(Time now) {
  // Nothing tells of another node's entries, so followers look again as often as those are stored.
  if (is_store_shared_ && now >= wake_watches_at_) {
    wake_watches_at_ = now + kFlushAfter;
    std::set<std::string> ids;
    for (const auto& watch : watches_) ids.insert(watch.first.first);
    for (const std::string& id : ids) tell_watches(id);
  }
  if (is_flushing_ || now < flush_at_) return;
  is_flushing_ = true;
  flush().then([this](Ok) {
    is_flushing_ = false;
    flush_at_ = buffers_.all().empty() || is_closed_ ? Time::max() : clock_.now() + kFlushAfter;
  });
}

Task<Ok> Logs::close() {
  is_closed_ = true;
  return flush();
}

// What the store refuses stays in its buffer, for the next time.
Task<Ok> Logs::flush() {
  for (std::string last_id;;) {
    const auto turn = co_await store_mutex_;
    std::vector<std::string> ids;
    size_t size_bytes = 0;
    for (auto next = buffers_.all().upper_bound(last_id);
         next != buffers_.all().end() && size_bytes < kCommitBytes && ids.size() < kFunctionsPerCommit; ++next) {
      ids.push_back(next->first);
      size_bytes += next->second.size_bytes;
    }
    if (ids.empty()) co_return Ok{};
    last_id = ids.back();
    if (auto written = co_await write(std::move(ids)); !written) {
      // Nothing may be written once close() is done.
      while (is_closed_ && !buffers_.all().empty())
        buffers_.release(Bytes(buffers_.all().begin()->first), SIZE_MAX, UINT64_MAX);
      co_return Ok{};
    }
  }
}

// The run before this one stores logs until it lets go of the store. The host answers no commit before then.
Task<Result<>> Logs::await_predecessor() {
  if (has_store_to_itself_) co_return Ok{};
  auto committed = co_await records_.commit(Records::Batch(records_));
  has_store_to_itself_ = static_cast<bool>(committed);
  co_return committed;
}

Task<Result<>> Logs::write(std::vector<std::string> ids) {
  if (auto alone = co_await await_predecessor(); !alone) co_return alone;
  co_return co_await until_no_conflict<Ok>([&] { return try_to_write(ids); });
}

// A log goes with its function, so only one that has yet to begin can be a deleted function's.
Task<Result<bool>> Logs::is_orphan(std::string id) {
  if (!is_store_shared_) co_return false;
  auto journal = co_await open_log(&records_, id);
  if (!journal || !journal->series().empty()) co_return false;
  auto is_deployed = co_await is_deployed_(id);
  if (!is_deployed) co_return is_deployed;
  co_return !*is_deployed;
}

Task<Result<>> Logs::try_to_write(std::vector<std::string> ids) {
  LogBatch batch(records_);
  std::map<std::string, std::pair<size_t, uint64_t>> taken;
  for (const std::string& id : ids) {
    if (!buffers_.all().contains(id)) continue;
    auto is_unwanted = co_await is_orphan(id);
    if (!is_unwanted) co_return is_unwanted.failure();
    if (*is_unwanted) {
      buffers_.release(id, SIZE_MAX, UINT64_MAX);
      continue;
    }
    const Backlog& backlog = buffers_.all().at(id);
    taken[id] = {backlog.entries.size(), backlog.dropped_count};
    if (auto added = co_await batch.append(id, backlog, to_unix_ms(clock_.now())); !added) co_return added;
  }
  if (taken.empty()) co_return Ok{};
  if (auto committed = co_await records_.commit(batch.finish()); !committed) co_return committed;
  for (const auto& [id, counts] : taken) buffers_.release(id, counts.first, counts.second);
  co_return Ok{};
}

Task<Result<proto::LogPage>> Logs::read(std::string id, proto::ReadLogs request) {
  const std::string provider(provider_of(id));
  if (reads_by_provider_[provider] >= kMaxReadsPerProvider) {
    co_return Failure{proto::ERROR_CODE_OVERLOADED, "Too many reads of your logs are under way. Try again shortly."};
  }
  ++reads_by_provider_[provider];
  const auto turn = co_await store_mutex_;
  auto page = co_await read_in_turn(std::move(id), std::move(request));
  if (--reads_by_provider_[provider] == 0) reads_by_provider_.erase(provider);
  co_return page;
}

Task<Result<proto::LogPage>> Logs::read_in_turn(std::string id, proto::ReadLogs request) {
  if (is_closed_) co_return misdirected();
  const Result<> written = co_await write(std::vector<std::string>(1, id));
  auto page = co_await until_no_conflict<proto::LogPage>([&] { return read_log_page(&records_, id, request); });
  if (!page || written) co_return page;
  // A store that takes no writes still gives what it has. Past that, the reader must hear that there is more.
  if (page->begin() == page->end()) co_return written.failure();
  page->set_last_end(page->last_end() + 1);
  co_return page;
}

Task<Result<>> Logs::remove(std::string id, std::function<Task<Result<>>(Records::Batch)> commit) {
  const auto turn = co_await store_mutex_;
  if (auto alone = co_await await_predecessor(); !alone) co_return alone;
  LogBatch batch(records_);
  if (auto removed = co_await batch.remove(id); !removed) co_return removed;
  if (auto committed = co_await commit(batch.finish()); !committed) co_return committed;
  buffers_.release(id, SIZE_MAX, UINT64_MAX);
  tell_watches(id);
  co_return Ok{};
}

}  // namespace tfaas
