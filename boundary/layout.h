// The memory that the host and the enclave share, and the limits that both keep to.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tfaas::boundary {

// The enclave's process starts with the shared memory on this descriptor. Its doorbell is its standard
// input, and the host's is its standard output.
inline constexpr int kSharedMemoryFd = 3;
// Any other byte on the standard output is text for the log.
inline constexpr char kDoorbellByte = '\0';

inline constexpr size_t kRingBytes = size_t{1} << 20;
inline constexpr size_t kMaxRecordBytes = size_t{64} << 10;

// A message to the enclave holds at most one stored record. One to the host may hold a whole deploy.
inline constexpr size_t kMaxHostMessageBytes = size_t{2} << 20;
inline constexpr size_t kMaxEnclaveMessageBytes = size_t{160} << 20;

// How many of a connection's bytes may be on their way, in each direction, before the sender waits.
inline constexpr size_t kConnectionWindowBytes = size_t{256} << 10;
// Credit goes back in steps, so that small calls seldom cost a message for it.
inline constexpr size_t kCreditStepBytes = kConnectionWindowBytes / 4;

enum class RecordKind : uint32_t { kSocketBytes = 1, kMessagePart = 2, kMessageEnd = 3 };

struct RecordHeader {
  RecordKind kind;
  uint32_t size_bytes;
  uint64_t connection;  // For socket bytes alone.
};

// All zeros is an empty ring. Positions count bytes since the start, and never wrap.
struct RingMemory {
  alignas(64) std::atomic<uint64_t> write_position;
  alignas(64) std::atomic<uint64_t> read_position;
  alignas(64) std::atomic<uint32_t> reader_sleeps;
  std::atomic<uint32_t> writer_needs_room;
  alignas(64) std::array<char, kRingBytes> data;
};

struct SharedMemory {
  RingMemory to_enclave;
  RingMemory to_host;
  // A dying enclave leaves here the tag of the function that it was running. See HoldBack in boundary.proto.
  std::array<char, 32> crash_note;
};

static_assert(sizeof(RecordHeader) == 16);
static_assert(std::atomic<uint64_t>::is_always_lock_free, "a lock would not work across processes");

}  // namespace tfaas::boundary
