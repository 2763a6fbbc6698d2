// Entries on their way to the store. A function that has none costs nothing here.
#pragma once

#include <map>
#include <string>

#include "enclave/storage/backlog.h"

namespace tfaas {

class LogBuffers {
 public:
  struct Buffer : Backlog {
    size_t size_bytes = 0;
  };

  // The news of a failed call has room that a flood of other entries cannot take.
  void add(const std::string& id, Bytes entry, bool is_failure);
  // Forgets this many of the oldest entries, and of the dropped ones.
  void release(const std::string& id, size_t entry_count, uint64_t dropped_count);

  // By function id.
  [[nodiscard]] const std::map<std::string, Buffer>& all() const { return buffers_; }

 private:
  JournalWriter writer_;
  std::map<std::string, Buffer> buffers_;
  std::map<std::string, size_t> bytes_by_provider_;
  size_t total_bytes_ = 0;
};

}  // namespace tfaas
