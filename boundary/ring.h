// The two ends of a single-producer ring. Each is for one thread at a time, and assumes that the other
// end may change any shared byte at any moment: it keeps its own position, and only ever writes the copy.
#pragma once

#include <cstdint>
#include <string_view>

#include "boundary/layout.h"

namespace tfaas::boundary {

class RingWriter {
 public:
  explicit RingWriter(RingMemory& shared) : shared_(shared) {}

  // False if the record does not fit yet. The reader sees nothing before publish().
  bool write(RecordKind kind, uint64_t connection, std::string_view payload);
  [[nodiscard]] bool has_room_for(size_t payload_bytes) const;
  // True if there was anything new to publish.
  bool publish();

 private:
  void copy_in(const void* source, size_t size_bytes);

  RingMemory& shared_;
  uint64_t position_ = 0;
  uint64_t published_position_ = 0;
};

struct Record {
  RecordHeader header;
  std::string_view payload;  // A private copy, good until the next read.
};

class RingReader {
 public:
  enum class Outcome : uint8_t { kRecord, kEmpty, kBroken };

  explicit RingReader(RingMemory& shared) : shared_(shared) {}

  Outcome read(Record& record);
  [[nodiscard]] bool is_empty() const;
  // Gives the room of all that was read back to the writer. True if there was any.
  bool release();

 private:
  void copy_out(void* target, size_t size_bytes);

  RingMemory& shared_;
  uint64_t position_ = 0;
  uint64_t released_position_ = 0;
  std::array<char, kMaxRecordBytes> payload_{};
};

}  // namespace tfaas::boundary
