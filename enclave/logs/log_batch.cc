#include "enclave/logs/log_batch.h"

#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/identity/names.h"

namespace tfaas {
namespace {

constexpr uint64_t kFunctionLogBytes = 4 * kMiB;
constexpr uint64_t kProviderLogBytes = 64 * kMiB;

Bytes log_key(const std::string& owner) { return "logs/" + owner; }

template <typename T>
bool is_store_down(const Result<T>& result) {
  return !result && result.failure().code != proto::ERROR_CODE_INTEGRITY;
}

// One of the enclave's own entries, about the log itself.
Bytes log_notice(int64_t time_ms, proto::LogLevel level, std::string code, std::string message) {
  proto::LogEntry entry;
  entry.set_time_ms(time_ms);
  entry.set_level(level);
  entry.set_code(std::move(code));
  entry.set_message(std::move(message));
  return entry.SerializeAsString();
}

}  // namespace

Task<Result<Journal>> open_log(Records* records, const std::string& id) { return Journal::open(records, log_key(id)); }

// The count protects the operator, who gains nothing by damaging it. It then starts again.
Task<Result<uint64_t*>> LogBatch::usage_of(std::string provider) {
  if (!bytes_by_provider_.contains(provider)) {
    auto stored = co_await records_.find_stamped(log_key(provider));
    if (is_store_down(stored)) co_return stored.failure();
    if (stored) batch_.expect(log_key(provider), stored->stamp);
    proto::LogUsage usage;
    bytes_by_provider_[provider] =
        stored && usage.ParseFromString(stored->plaintext.value_or("")) ? usage.size_bytes() : 0;
  }
  co_return &bytes_by_provider_[provider];
}

Task<Result<>> LogBatch::append(std::string id, Backlog backlog, int64_t now_ms) {
  auto used_bytes = co_await usage_of(std::string(provider_of(id)));
  if (!used_bytes) co_return used_bytes.failure();
  auto journal = co_await open_log(&records_, id);
  if (is_store_down(journal)) co_return journal.failure();
  const bool is_damaged = !journal;
  if (is_damaged) journal = Journal(records_, log_key(id));
  journal->skip_stored(backlog);
  std::vector<Bytes> entries = std::move(backlog.entries);
  if (backlog.dropped_count > 0) {
    entries.push_back(log_notice(now_ms, proto::LOG_LEVEL_WARN, "DROPPED",
                                 "Entries came faster than the host stores them, and it dropped " +
                                     std::to_string(backlog.dropped_count) + ". Log less."));
  }
  if (is_damaged) {
    entries.insert(entries.begin(), log_notice(now_ms, proto::LOG_LEVEL_ERROR, "INTEGRITY",
                                               "All earlier entries were changed or lost in the host's store."));
  }
  const uint64_t others_bytes = **used_bytes - std::min<uint64_t>(**used_bytes, journal->size_bytes());
  // Half of what the others leave, so that those which come later still have some.
  const uint64_t share_bytes = (kProviderLogBytes - std::min(kProviderLogBytes, others_bytes)) / 2;
  co_await journal->append(std::move(entries), std::min(kFunctionLogBytes, share_bytes), &batch_);
  **used_bytes = others_bytes + journal->size_bytes();
  co_return Ok{};
}

Task<Result<>> LogBatch::remove(std::string id) {
  auto journal = co_await open_log(&records_, id);
  if (is_store_down(journal)) co_return journal.failure();
  if (journal && journal->series().empty()) {
    // Another node may be about to begin one.
    journal->remove(batch_);
    co_return Ok{};
  }
  if (!journal) journal = Journal(records_, log_key(id));
  auto used_bytes = co_await usage_of(std::string(provider_of(id)));
  if (!used_bytes) co_return used_bytes.failure();
  **used_bytes -= std::min<uint64_t>(**used_bytes, journal->size_bytes());
  journal->remove(batch_);
  co_return Ok{};
}

Records::Batch LogBatch::finish() {
  for (const auto& [provider, size_bytes] : bytes_by_provider_) {
    proto::LogUsage usage;
    usage.set_size_bytes(size_bytes);
    if (size_bytes > 0) batch_.put(log_key(provider), usage.SerializeAsString());
    if (size_bytes == 0) batch_.remove(log_key(provider));
  }
  return std::move(batch_);
}

Task<Result<>> move_log(Records* source, std::string id, Records::Batch* batch) {
  auto journal = co_await open_log(source, id);
  if (is_store_down(journal)) co_return journal.failure();
  if (!journal) co_return Ok{};
  co_return co_await journal->copy_to(batch);
}

Task<Result<>> move_log_usage(Records* source, std::string provider, Records::Batch* batch) {
  auto stored = co_await source->find(log_key(provider));
  if (is_store_down(stored)) co_return stored.failure();
  if (stored && *stored) batch->put(log_key(provider), **stored);
  co_return Ok{};
}

}  // namespace tfaas
