// One QuickJS runtime, and every block of memory that it has. QuickJS keeps nothing anywhere else, so freeing the
// blocks ends the runtime, whatever it was doing. One thread at a time uses a heap; any may read its size.
#pragma once

#include <atomic>
#include <cstddef>

#include "enclave/quickjs/port/additions.h"

namespace tfaas::quickjs {

class Heap {
 public:
  // `total_bytes` is shared by all heaps.
  Heap(size_t limit_bytes, std::atomic<size_t>& total_bytes) : limit_bytes_(limit_bytes), total_bytes_(total_bytes) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap() { clear(); }

  // Ends the runtime that there was, and gives the only context of a new one.
  JSContext* start_runtime();
  void clear();

  // For memory that the runtime holds outside of its blocks, until it ends. All below throw Stop past the limit.
  void charge(size_t size_bytes);
  void require_room(size_t size_bytes) const;
  // Collects garbage if that is due. Only where JavaScript could run.
  void enforce_limit();

  [[nodiscard]] size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

 private:
  struct alignas(std::max_align_t) Block {
    Block* previous;
    Block* next;
    size_t size_bytes;
  };

  void refund(size_t size_bytes);
  void* allocate(size_t size_bytes, bool is_zeroed);
  void* reallocate(void* data, size_t size_bytes);
  void release(void* data);
  void* link(void* memory, size_t size_bytes);

  size_t limit_bytes_;
  size_t collect_at_bytes_ = limit_bytes_;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<size_t>& total_bytes_;
  Block blocks_{&blocks_, &blocks_, 0};
  JSContext* context_ = nullptr;
};

}  // namespace tfaas::quickjs
