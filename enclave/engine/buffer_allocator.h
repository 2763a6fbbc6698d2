#pragma once

#include <v8-array-buffer.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace tfaas::engine {

// Holds what one isolate keeps outside its heap to a limit.
class BufferAllocator : public v8::ArrayBuffer::Allocator {
 public:
  explicit BufferAllocator(size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  void* Allocate(size_t size_bytes) override { return charge(size_bytes) ? std::calloc(size_bytes, 1) : nullptr; }
  void* AllocateUninitialized(size_t size_bytes) override {
    return charge(size_bytes) ? std::malloc(size_bytes) : nullptr;
  }
  void Free(void* data, size_t size_bytes) override {
    refund(size_bytes);
    std::free(data);
  }

  bool charge(size_t size_bytes) {
    // V8 moves tiny arrays out of the heap on demand, and cannot survive a refusal there. The heap's own
    // limit bounds how many there can be.
    constexpr size_t kLargestHeapArrayBytes = 64;
    if (size_bytes > kLargestHeapArrayBytes) {
      const bool is_past_limit = size_bytes > limit_bytes_ || used_bytes_ > limit_bytes_ - size_bytes;
      // Left alone, V8 lets 64 MiB of dead buffers pile up. One refusal makes it collect them sooner.
      const size_t total_bytes = used_bytes_ + size_bytes;
      if (refused_last_) collect_at_bytes_ = total_bytes + std::max(total_bytes, kSlackBytes);
      refused_last_ = is_past_limit || total_bytes > collect_at_bytes_;
      if (refused_last_) return false;
    }
    used_bytes_ += size_bytes;
    return true;
  }
  void refund(size_t size_bytes) { used_bytes_ -= size_bytes; }

  // V8 collects garbage and tries again after a refusal, so only the last answer counts.
  [[nodiscard]] bool refused_last() const { return refused_last_; }

 private:
  static constexpr size_t kSlackBytes = size_t{16} << 20U;

  size_t limit_bytes_;
  size_t collect_at_bytes_ = kSlackBytes;
  std::atomic<size_t> used_bytes_ = 0;
  bool refused_last_ = false;
};

}  // namespace tfaas::engine
