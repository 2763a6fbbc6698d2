#include "boundary/ring.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tfaas::boundary {

bool RingWriter::has_room_for(size_t payload_bytes) const {
  // A read position ahead of ours wraps to a huge number, and so reads as a full ring.
  const uint64_t used_bytes = position_ - shared_.read_position.load();
  return used_bytes <= kRingBytes && sizeof(RecordHeader) + payload_bytes <= kRingBytes - used_bytes;
}

bool RingWriter::write(RecordKind kind, uint64_t connection, std::string_view payload) {
  if (!has_room_for(payload.size())) return false;
  const RecordHeader header{kind, static_cast<uint32_t>(payload.size()), connection};
  copy_in(&header, sizeof header);
  if (!payload.empty()) copy_in(payload.data(), payload.size());
  return true;
}

bool RingWriter::publish() {
  if (std::exchange(published_position_, position_) == position_) return false;
  shared_.write_position.store(position_);
  return true;
}

void RingWriter::copy_in(const void* source, size_t size_bytes) {
  const size_t offset = position_ % kRingBytes;
  const size_t before_wrap = std::min(size_bytes, kRingBytes - offset);
  std::memcpy(&shared_.data[offset], source, before_wrap);
  std::memcpy(shared_.data.data(), static_cast<const char*>(source) + before_wrap, size_bytes - before_wrap);
  position_ += size_bytes;
}

RingReader::Outcome RingReader::read(Record& record) {
  const uint64_t available_bytes = shared_.write_position.load() - position_;
  if (available_bytes == 0) return Outcome::kEmpty;
  if (available_bytes < sizeof(RecordHeader) || available_bytes > kRingBytes) return Outcome::kBroken;

  copy_out(&record.header, sizeof(RecordHeader));
  // Without this, the compiler may fetch the size from shared memory again after the check.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const size_t size_bytes = record.header.size_bytes;
  if (size_bytes > kMaxRecordBytes || size_bytes > available_bytes - sizeof(RecordHeader)) return Outcome::kBroken;

  copy_out(payload_.data(), size_bytes);
  record.payload = {payload_.data(), size_bytes};
  return Outcome::kRecord;
}

bool RingReader::is_empty() const { return shared_.write_position.load() == position_; }

bool RingReader::release() {
  if (std::exchange(released_position_, position_) == position_) return false;
  shared_.read_position.store(position_);
  return true;
}

void RingReader::copy_out(void* target, size_t size_bytes) {
  const size_t offset = position_ % kRingBytes;
  const size_t before_wrap = std::min(size_bytes, kRingBytes - offset);
  std::memcpy(target, &shared_.data[offset], before_wrap);
  std::memcpy(static_cast<char*>(target) + before_wrap, shared_.data.data(), size_bytes - before_wrap);
  position_ += size_bytes;
}

}  // namespace tfaas::boundary
