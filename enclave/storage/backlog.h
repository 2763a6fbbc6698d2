// Entries on their way to one journal.
//
// The store may apply a commit and report a failure, so they must stay here, and yet not be stored twice. A journal's
// head therefore says how much it has of each writer's backlog.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "enclave/base/bytes.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {

struct Backlog {
  // This many entries, or all.
  [[nodiscard]] std::span<const Bytes> oldest(size_t count) const {
    return std::span(entries).first(std::min(count, entries.size()));
  }
  // Forgets this many of the oldest entries, and of the dropped ones.
  void release(size_t entry_count, uint64_t dropped) {
    entry_count = oldest(entry_count).size();
    dropped = std::min(dropped, dropped_count);
    entries.erase(entries.begin(), entries.begin() + static_cast<ptrdiff_t>(entry_count));
    dropped_count -= dropped;
    released_entry_count += entry_count;
    released_dropped_count += dropped;
  }
  [[nodiscard]] bool is_empty() const { return entries.empty() && dropped_count == 0; }

  Bytes writer;
  uint64_t number = 0;
  std::vector<Bytes> entries;
  // Of those that found no room.
  uint64_t dropped_count = 0;
  uint64_t released_entry_count = 0;
  uint64_t released_dropped_count = 0;
};

// It may have only one backlog at a time for each journal.
class JournalWriter {
 public:
  Backlog new_backlog() { return {.writer = id_, .number = ++backlog_count_}; }

 private:
  static constexpr size_t kIdBytes = 8;

  Bytes id_ = crypto::random_bytes(kIdBytes);
  uint64_t backlog_count_ = 0;
};

}  // namespace tfaas
