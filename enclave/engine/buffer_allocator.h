#pragma once

#include <v8-array-buffer.h>

#include <atomic>
#include <cstdlib>

namespace tfaas::engine {

// Holds one isolate's array buffers, which live outside its heap, to a limit.
class BufferAllocator : public v8::ArrayBuffer::Allocator {
 public:
  explicit BufferAllocator(size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  void* Allocate(size_t size_bytes) override { return charge(size_bytes) ? std::calloc(size_bytes, 1) : nullptr; }
  void* AllocateUninitialized(size_t size_bytes) override {
    return charge(size_bytes) ? std::malloc(size_bytes) : nullptr;
  }
  void Free(void* data, size_t size_bytes) override {
    used_bytes_ -= size_bytes;
    std::free(data);
  }

  // V8 collects garbage and tries again after a refusal, so only the last answer counts.
  [[nodiscard]] bool refused_last() const { return refused_last_; }

 private:
  bool charge(size_t size_bytes) {
    refused_last_ = size_bytes > limit_bytes_ - used_bytes_;
    if (!refused_last_) used_bytes_ += size_bytes;
    return !refused_last_;
  }

  size_t limit_bytes_;
  std::atomic<size_t> used_bytes_ = 0;
  bool refused_last_ = false;
};

}  // namespace tfaas::engine
