// Small blocks that one thread has freed, and will soon ask for again. glibc's own cache keeps seven of a size, and a
// batch of calls frees dozens.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace tfaas::engine {

class BlockCache {
 public:
  static constexpr size_t kStepBytes = 16;
  static constexpr size_t kLargestBytes = 2048;
  static constexpr size_t kMaxHeldBytes = 256 * size_t{1024};

  // What to allocate, so that the block can serve any request of its class. glibc's chunks end 8 bytes past a step.
  static constexpr size_t rounded(size_t size_bytes) {
    return size_bytes > kLargestBytes ? size_bytes : (class_of(size_bytes) * kStepBytes) + 8;
  }

  // Null if there is none.
  void* take(size_t size_bytes) {
    if (size_bytes > kLargestBytes) return nullptr;
    Link*& first = firsts_[class_of(size_bytes)];
    if (first == nullptr) return nullptr;
    held_bytes_ -= rounded(size_bytes);
    return std::exchange(first, first->next());
  }

  // `free` gets whatever is not kept.
  void give(void* block, size_t size_bytes, void (*free)(void*)) {
    if (size_bytes > kLargestBytes) return free(block);
    // All go, or sizes that nobody asks for any more would keep the room for ever.
    if (held_bytes_ + rounded(size_bytes) > kMaxHeldBytes) clear(free);
    Link*& first = firsts_[class_of(size_bytes)];
    static_cast<Link*>(block)->point_to(first);
    first = static_cast<Link*>(block);
    held_bytes_ += rounded(size_bytes);
  }

  [[gnu::noinline]] void clear(void (*free)(void*)) {
    for (Link*& first : firsts_) {
      while (first != nullptr) free(std::exchange(first, first->next()));
    }
    held_bytes_ = 0;
  }

 private:
  // Masked by its own address, as glibc's are, so that a stray write cannot aim the next allocation.
  class Link {
   public:
    void point_to(Link* link) { masked_ = reinterpret_cast<uintptr_t>(link) ^ mask(); }
    [[nodiscard]] Link* next() const {
      if ((masked_ ^ mask()) % kStepBytes != 0) std::abort();
      return reinterpret_cast<Link*>(masked_ ^ mask());  // NOLINT(performance-no-int-to-ptr)
    }

   private:
    [[nodiscard]] uintptr_t mask() const { return reinterpret_cast<uintptr_t>(this) >> 12U; }

    uintptr_t masked_;
  };

  static constexpr size_t class_of(size_t size_bytes) { return (size_bytes + 7) / kStepBytes; }

  std::array<Link*, (kLargestBytes / kStepBytes) + 1> firsts_{};
  size_t held_bytes_ = 0;
};

}  // namespace tfaas::engine
