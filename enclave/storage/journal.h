// A series of numbered entries in the host's store, outside any tree: it moves no checkpoint, and has no history.
//
// Entries are packed into segments, which one head lists in order. So the host can neither change, drop nor reorder an
// entry unnoticed. It can serve an earlier head with its segments, or none: only a reader who remembers a position
// notices that.
//
// Changes go into a batch, so open it again for each. That batch, or a read, ends in a conflict if another node has
// written the journal since it was opened.
#pragma once

#include <vector>

#include "enclave/storage/backlog.h"
#include "enclave/storage/records.h"

namespace tfaas {

class Journal {
 public:
  // An empty one. Once it is written, it takes the place of any that had this key.
  Journal(Records& records, ByteView key);
  // Empty if the store has none.
  static Task<Result<Journal>> open(Records* records, Bytes key);

  // Random, so that a position in a journal that was removed is not taken for one in its successor.
  // Empty until the first append.
  [[nodiscard]] const Bytes& series() const { return head_.series(); }
  // The number of the oldest entry that is kept, and of the next to come.
  [[nodiscard]] uint64_t begin() const { return head_.begin(); }
  [[nodiscard]] uint64_t end() const { return head_.segments().empty() ? begin() : head_.segments().rbegin()->end(); }
  [[nodiscard]] size_t size_bytes() const;

  // Where the segment with this entry ends. The position is at least begin() and less than end(), as for read().
  [[nodiscard]] uint64_t end_of_segment(uint64_t position) const { return segment_at(position).end(); }
  // From this entry to the end of its segment.
  [[nodiscard]] Task<Result<std::vector<Bytes>>> read(uint64_t position) const;

  // Takes from a copy of a backlog what is already here. The caller must append() all that is left of it.
  void skip_stored(Backlog& backlog);
  // Then drops the oldest segments while there are more than `max_bytes`, but never the newest. Once for each batch.
  Task<Ok> append(std::vector<Bytes> entries, size_t max_bytes, Records::Batch* batch);
  void remove(Records::Batch& batch);
  // Adds all of it to a batch for another store, with the same series and numbers.
  [[nodiscard]] Task<Result<>> copy_to(Records::Batch* batch) const;

 private:
  [[nodiscard]] const proto::JournalHead::Segment& segment_at(uint64_t position) const;
  void add_segment(const proto::JournalSegment& segment, Records::Batch& batch);
  void drop_oldest(Records::Batch& batch);
  void expect_head(Records::Batch& batch);

  Records* records_;
  Bytes place_;
  proto::JournalHead head_;
  // Nothing unless it was opened, and is yet to be changed.
  std::optional<Records::Stamp> stamp_;
};

}  // namespace tfaas
