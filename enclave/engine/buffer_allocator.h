#pragma once

#include <v8-array-buffer.h>

#include <algorithm>
#include <cstdlib>

#include "enclave/base/limits.h"
#include "enclave/engine/memory_account.h"

namespace tfaas::engine {

// Refuses the array buffers that a sandbox has no room for. malloc does the counting.
class BufferAllocator : public v8::ArrayBuffer::Allocator {
 public:
  explicit BufferAllocator(MemoryAccount& account) : account_(account) {}

  void* Allocate(size_t size_bytes) override { return admits(size_bytes) ? std::calloc(size_bytes, 1) : nullptr; }
  void* AllocateUninitialized(size_t size_bytes) override {
    return admits(size_bytes) ? std::malloc(size_bytes) : nullptr;
  }
  void Free(void* data, size_t) override { std::free(data); }

 private:
  bool admits(size_t size_bytes) {
    // V8 moves tiny arrays out of the heap on demand, and cannot survive a refusal there.
    constexpr size_t kLargestHeapArrayBytes = 64;
    if (size_bytes <= kLargestHeapArrayBytes) return true;
    if (!account_.admits_buffer(size_bytes)) return false;
    // Left alone, V8 lets 64 MiB of dead buffers pile up. One refusal makes it collect them sooner.
    const size_t total_bytes = account_.bytes_outside_heap() + size_bytes;
    if (has_asked_to_collect_) collect_at_bytes_ = total_bytes + std::max(total_bytes, kSlackBytes);
    has_asked_to_collect_ = total_bytes > collect_at_bytes_;
    return !has_asked_to_collect_;
  }

  static constexpr size_t kSlackBytes = 32 * kMiB;

  MemoryAccount& account_;
  size_t collect_at_bytes_ = kSlackBytes;
  bool has_asked_to_collect_ = false;
};

}  // namespace tfaas::engine
