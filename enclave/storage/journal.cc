#include "enclave/storage/journal.h"

#include <algorithm>

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr size_t kSeriesBytes = 8;
constexpr size_t kFullSegmentBytes = 64 * kKiB;
// A last segment that is shorter is written again with the new entries, so that a trickle keeps the head short.
constexpr size_t kShortSegmentBytes = 16 * kKiB;
// A node that is cut off from the store must find its own again, after all others have written.
constexpr int kMaxJournalWriters = 64;

}  // namespace

Journal::Journal(Records& records, ByteView key) : records_(&records), place_("journal/" + Bytes(key)) {}

Task<Result<Journal>> Journal::open(Records* records, Bytes key) {
  Journal journal(*records, key);
  auto stored = co_await records->find_stamped(journal.place_);
  if (!stored) co_return stored.failure();
  if (!journal.head_.ParseFromString(stored->plaintext.value_or("")))
    co_return tampered("a journal's head is malformed");
  journal.stamp_ = std::move(stored->stamp);
  co_return journal;
}

size_t Journal::size_bytes() const {
  size_t total_bytes = 0;
  for (const auto& segment : head_.segments()) total_bytes += segment.size_bytes();
  return total_bytes;
}

const proto::JournalHead::Segment& Journal::segment_at(uint64_t position) const {
  return *std::ranges::find_if(head_.segments(), [&](const auto& segment) { return segment.end() > position; });
}

Task<Result<std::vector<Bytes>>> Journal::read(uint64_t position) const {
  const uint64_t count = end_of_segment(position) - position;
  auto stored = co_await records_->read_blob(segment_at(position).blob());
  if (!stored && stored.failure().code == proto::ERROR_CODE_INTEGRITY) {
    // An append removes the segments that it writes anew or drops.
    auto head = co_await records_->find_stamped(place_);
    if (!head) co_return head.failure();
    if (stamp_ && head->stamp != *stamp_) co_return conflict();
  }
  if (!stored) co_return stored.failure();
  proto::JournalSegment segment;
  if (!segment.ParseFromString(*stored) || static_cast<uint64_t>(segment.entries_size()) < count) {
    co_return tampered("a journal's segment is malformed");
  }
  auto& entries = *segment.mutable_entries();
  co_return std::vector<Bytes>(std::make_move_iterator(entries.end() - static_cast<ptrdiff_t>(count)),
                               std::make_move_iterator(entries.end()));
}

void Journal::skip_stored(Backlog& backlog) {
  auto& writers = *head_.mutable_writers();
  const auto own = std::ranges::find_if(writers, [&](const auto& writer) { return writer.id() == backlog.writer; });
  if (own != writers.end()) {
    const auto excess = [](uint64_t stored, uint64_t released) { return stored - std::min(stored, released); };
    if (own->backlog() == backlog.number) {
      backlog.release(excess(own->entry_count(), backlog.released_entry_count),
                      excess(own->dropped_count(), backlog.released_dropped_count));
    }
    writers.erase(own);
  }
  if (writers.size() >= kMaxJournalWriters) writers.erase(writers.begin());
  proto::JournalHead::Writer& latest = *writers.Add();
  latest.set_id(backlog.writer);
  latest.set_backlog(backlog.number);
  latest.set_entry_count(backlog.released_entry_count + backlog.entries.size());
  latest.set_dropped_count(backlog.released_dropped_count + backlog.dropped_count);
}

Task<Ok> Journal::append(std::vector<Bytes> entries, size_t max_bytes, Records::Batch* batch) {
  if (series().empty()) head_.set_series(crypto::random_bytes(kSeriesBytes));
  proto::JournalSegment segment;
  size_t segment_bytes = 0;
  if (!head_.segments().empty() && head_.segments().rbegin()->size_bytes() < kShortSegmentBytes) {
    const proto::Blob last = head_.segments().rbegin()->blob();
    auto stored = co_await records_->read_blob(last);
    // One that cannot be read stays listed, for readers to notice.
    if (stored && segment.ParseFromString(*stored)) {
      segment_bytes = stored->size();
      batch->remove_blob(last);
      head_.mutable_segments()->RemoveLast();
    }
  }
  for (Bytes& entry : entries) {
    if (segment_bytes >= kFullSegmentBytes) {
      add_segment(std::exchange(segment, {}), *batch);
      segment_bytes = 0;
    }
    segment_bytes += entry.size() + 1;
    segment.add_entries(std::move(entry));
  }
  if (!segment.entries().empty()) add_segment(segment, *batch);
  while (head_.segments_size() > 1 && size_bytes() > max_bytes) drop_oldest(*batch);
  expect_head(*batch);
  batch->put(place_, head_.SerializeAsString());
  co_return Ok{};
}

void Journal::add_segment(const proto::JournalSegment& segment, Records::Batch& batch) {
  const Bytes serialized = segment.SerializeAsString();
  const uint64_t new_end = end() + static_cast<uint64_t>(segment.entries_size());
  proto::JournalHead::Segment& listed = *head_.add_segments();
  *listed.mutable_blob() = batch.add_blob(serialized);
  listed.set_end(new_end);
  listed.set_size_bytes(serialized.size());
}

void Journal::drop_oldest(Records::Batch& batch) {
  batch.remove_blob(head_.segments(0).blob());
  head_.set_begin(head_.segments(0).end());
  head_.mutable_segments()->DeleteSubrange(0, 1);
}

void Journal::expect_head(Records::Batch& batch) {
  if (stamp_) batch.expect(place_, *std::exchange(stamp_, std::nullopt));
}

void Journal::remove(Records::Batch& batch) {
  for (const auto& segment : head_.segments()) batch.remove_blob(segment.blob());
  expect_head(batch);
  batch.remove(place_);
  head_.Clear();
}

Task<Result<>> Journal::copy_to(Records::Batch* batch) const {
  if (series().empty()) co_return Ok{};
  proto::JournalHead copy = head_;
  for (auto& segment : *copy.mutable_segments()) {
    auto stored = co_await records_->read_blob(segment.blob());
    if (!stored && stored.failure().code != proto::ERROR_CODE_INTEGRITY) co_return stored.failure();
    // What is damaged here reads as damaged there.
    *segment.mutable_blob() = batch->add_blob(stored ? ByteView(*stored) : ByteView());
  }
  batch->put(place_, copy.SerializeAsString());
  co_return Ok{};
}

}  // namespace tfaas
