#include "enclave/replay/recordings.h"

#include <algorithm>

#include "enclave/identity/names.h"
#include "enclave/replay/tape.h"

namespace tfaas {
namespace {

constexpr std::chrono::seconds kStoreAfter(1);
constexpr std::chrono::minutes kAnchorEvery(1);
// One function with this much has it stored at once, and one commit takes about as much.
constexpr size_t kBatchBytes = 512 * kKiB;
constexpr size_t kFunctionWaitingBytes = 8 * kMiB;
// A read outlives a connection that closes, and keeps every other provider's calls waiting.
constexpr size_t kMaxRecordingReads = 4;

size_t waiting_bytes_of(const Bytes& call) { return call.size() + (2 * sizeof(Bytes)); }

std::vector<proto::RecordingEntry> entries_for(Journal& journal, Backlog calls) {
  journal.skip_stored(calls);
  std::vector<proto::RecordingEntry> entries;
  for (Bytes& call : calls.entries) entries.emplace_back().set_call(std::move(call));
  if (calls.dropped_count > 0) entries.emplace_back().set_dropped_count(calls.dropped_count);
  return entries;
}

}  // namespace

std::unique_ptr<Witness> Recordings::new_tape(const FunctionRef& function, const std::string& request_id) {
  return std::make_unique<Tape>(*function, request_id,
                                [this, function](Bytes call) { keep(*function, std::move(call)); });
}

void Recordings::keep(const Function& function, Bytes call) {
  if (function.is_deleted || is_closed_) return;
  const auto [place, is_new] = waiting_.try_emplace(function.id);
  Waiting& waiting = place->second;
  if (is_new) {
    waiting.calls = writer_.new_backlog();
    std::shared_ptr<Allowance>& provider = provider_allowances_[std::string(provider_of(function.id))];
    if (!provider) provider = std::make_shared<Allowance>(SIZE_MAX, allowance_);
    waiting.room.draw_on(std::make_shared<Allowance>(kFunctionWaitingBytes, provider));
  }
  if (waiting.room.resize(waiting.room.size_bytes() + waiting_bytes_of(call))) {
    waiting.calls.entries.push_back(std::move(call));
  } else {
    ++waiting.calls.dropped_count;
  }
  const Time now = clock_.now();
  flush_at_ = std::min(flush_at_, waiting.room.size_bytes() >= kBatchBytes ? now : now + kStoreAfter);
}

void Recordings::release(const std::string& id, size_t call_count, uint64_t dropped_count) {
  const auto found = waiting_.find(id);
  if (found == waiting_.end()) return;
  Waiting& waiting = found->second;
  for (const Bytes& call : waiting.calls.oldest(call_count))
    waiting.room.resize(waiting.room.size_bytes() - waiting_bytes_of(call));
  waiting.calls.release(call_count, dropped_count);
  if (!waiting.calls.is_empty()) return;
  const auto provider = provider_allowances_.find(std::string(provider_of(id)));
  waiting_.erase(found);
  if (provider->second.use_count() == 1) provider_allowances_.erase(provider);
}

Time Recordings::next_alarm() const {
  if (is_flushing_ || is_closed_) return Time::max();
  return newer_anchors_.empty() ? flush_at_ : std::min(flush_at_, anchor_at_);
}

void Recordings::supervise(Time now) {
  if (now < next_alarm()) return;
  is_flushing_ = true;
  flush_at_ = Time::max();
  const bool anchors_too = now >= anchor_at_;
  if (anchors_too) anchor_at_ = now + kAnchorEvery;
  flush(anchors_too).then([this](Ok) {
    is_flushing_ = false;
    if (!waiting_.empty()) flush_at_ = std::min(flush_at_, clock_.now() + kStoreAfter);
  });
}

Task<Ok> Recordings::close() {
  is_closed_ = true;
  return flush(false);
}

// What the store refuses goes on waiting.
Task<Ok> Recordings::flush(bool anchors_too) {
  for (std::string last_id;;) {
    const auto turn = co_await store_mutex_;
    std::vector<std::string> ids;
    size_t size_bytes = 0;
    for (auto next = waiting_.upper_bound(last_id); next != waiting_.end() && size_bytes < kBatchBytes; ++next) {
      ids.push_back(next->first);
      // Each function also costs a few reads.
      size_bytes += next->second.room.size_bytes() + (2 * kKiB);
    }
    if (ids.empty()) {
      if (anchors_too && !is_closed_) std::ignore = co_await anchor();
      co_return Ok{};
    }
    last_id = ids.back();
    // Nothing may be written once close() is done.
    if (auto written = co_await write(std::move(ids)); !written && is_closed_) waiting_.clear();
  }
}

Task<Result<Chain>> Recordings::open(std::string id) {
  auto anchor = co_await anchors_.read_anchor(id);
  if (!anchor) co_return anchor.failure();
  if (const auto newer = newer_anchors_.find(id); newer != newer_anchors_.end() && supersedes(newer->second, *anchor))
    *anchor = newer->second;
  if (anchor->size_bytes() == 0) {
    co_return Failure{proto::ERROR_CODE_NOT_FOUND,
                      "This function keeps no record of its calls. Set `record: true` in its config, and deploy it."};
  }
  // The run before this one stores calls until it lets go of the store. The host answers no commit before then.
  if (!has_store_to_itself_) {
    if (auto alone = co_await records_.commit(Records::Batch(records_)); !alone) co_return alone.failure();
    has_store_to_itself_ = true;
  }
  co_return co_await open_chain(&records_, id, *anchor);
}

Task<Result<>> Recordings::write(std::vector<std::string> ids) {
  co_return co_await until_no_conflict<Ok>([&] { return try_to_write(ids); });
}

Task<Result<>> Recordings::try_to_write(std::vector<std::string> ids) {
  Records::Batch batch(records_);
  Anchors::ById reached;
  std::map<std::string, std::pair<size_t, uint64_t>> taken;
  for (const std::string& id : ids) {
    if (!waiting_.contains(id)) continue;
    auto chain = co_await open(id);
    if (!chain && chain.failure().code != proto::ERROR_CODE_NOT_FOUND) co_return chain.failure();
    const Backlog& calls = waiting_.at(id).calls;
    taken[id] = {calls.entries.size(), calls.dropped_count};
    if (!chain) continue;
    std::vector<proto::RecordingEntry> entries = entries_for(chain->journal, calls);
    auto anchor = co_await extend_chain(std::move(*chain), std::move(entries), &batch);
    reached[id] = std::move(anchor);
  }
  if (!reached.empty()) {
    if (auto committed = co_await records_.commit(std::move(batch)); !committed) co_return committed;
  }
  for (auto& [id, anchor] : reached) newer_anchors_[id] = std::move(anchor);
  for (const auto& [id, counts] : taken) release(id, counts.first, counts.second);
  co_return Ok{};
}

Task<Result<>> Recordings::anchor() {
  if (newer_anchors_.empty()) co_return Ok{};
  auto committed = co_await anchors_.commit_anchors(newer_anchors_);
  if (committed) newer_anchors_.clear();
  co_return committed;
}

Task<Result<proto::Recording>> Recordings::read(std::string id, proto::RecordingHead* head) {
  const std::string provider(provider_of(id));
  if (reads_by_provider_[provider] >= kMaxRecordingReads) {
    co_return Failure{proto::ERROR_CODE_OVERLOADED, "Too many reads of your records are under way. Try again shortly."};
  }
  ++reads_by_provider_[provider];
  const auto turn = co_await store_mutex_;
  auto recording = co_await until_no_conflict<proto::Recording>([&] { return read_in_turn(id, head); });
  if (--reads_by_provider_[provider] == 0) reads_by_provider_.erase(provider);
  co_return recording;
}

Task<Result<proto::Recording>> Recordings::read_in_turn(std::string id, proto::RecordingHead* head) {
  if (is_closed_) co_return misdirected();
  if (auto written = co_await write(std::vector<std::string>(1, id)); !written) co_return written.failure();
  auto chain = co_await open(id);
  if (!chain) co_return chain.failure();
  proto::RecordingAnchor reached = chain->anchor;
  proto::Recording recording;
  if (auto read = co_await read_chain(std::move(*chain), head, &recording); !read) co_return read.failure();

  // An earlier run or another node may have left the journal ahead of the registry too.
  auto stored = co_await anchors_.read_anchor(id);
  if (!stored) co_return stored.failure();
  if (stored->last_sha256() == head->last_sha256()) co_return recording;
  reached.set_end(head->end());
  reached.set_last_sha256(head->last_sha256());
  newer_anchors_[id] = std::move(reached);
  if (auto anchored = co_await anchor(); !anchored) co_return anchored.failure();
  co_return recording;
}

Task<Result<>> Recordings::remove(std::string id, Records::Batch batch,
                                  std::function<Task<Result<>>(Records::Batch)> commit) {
  const auto turn = co_await store_mutex_;
  auto chain = co_await open(id);
  if (!chain && chain.failure().code != proto::ERROR_CODE_NOT_FOUND) co_return chain.failure();
  if (chain) chain->journal.remove(batch);
  // Even if the commit fails, the host may have applied it, and no anchor may come back without its function.
  newer_anchors_.erase(id);
  auto committed = co_await commit(std::move(batch));
  if (committed) release(id, SIZE_MAX, UINT64_MAX);
  co_return committed;
}

}  // namespace tfaas
