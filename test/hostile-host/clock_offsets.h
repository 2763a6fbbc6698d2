#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cstdint>

namespace tfaas::hostile {

// What the host adds to the enclave's clocks, in memory that both share on this descriptor.
inline constexpr int kClockOffsetsFd = 4;

struct ClockOffsets {
  std::atomic<int64_t> wall_s;
  std::atomic<int64_t> steady_s;
  std::atomic<uint64_t> read_count;
};

inline void* map_clock_offsets(int fd) {
  return mmap(nullptr, sizeof(ClockOffsets), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

}  // namespace tfaas::hostile
