// Replaces `new` and `delete`. The library's other forms call these, but for those with an alignment.
#include "enclave/quickjs/counted_new.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace tfaas::quickjs {
namespace {

// Before each block, as the SDK's allocator cannot tell a block's size.
struct alignas(std::max_align_t) SizeNote {
  size_t size_bytes;
};

constinit std::atomic<size_t> newed_bytes = 0;

}  // namespace

size_t bytes_held_by_new() { return newed_bytes.load(std::memory_order_relaxed); }

}  // namespace tfaas::quickjs

// Never inlined, or the compiler would take the note for an access out of bounds.
[[gnu::noinline]] void* operator new(size_t size_bytes) {
  using tfaas::quickjs::SizeNote;
  if (__builtin_add_overflow(size_bytes, sizeof(SizeNote), &size_bytes)) throw std::bad_alloc();
  auto* note = static_cast<SizeNote*>(std::malloc(size_bytes));
  if (note == nullptr) throw std::bad_alloc();
  note->size_bytes = size_bytes;
  tfaas::quickjs::newed_bytes.fetch_add(size_bytes, std::memory_order_relaxed);
  return note + 1;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block == nullptr) return;
  auto* note = static_cast<tfaas::quickjs::SizeNote*>(block) - 1;
  tfaas::quickjs::newed_bytes.fetch_sub(note->size_bytes, std::memory_order_relaxed);
  std::free(note);
}

void operator delete(void* block, size_t) noexcept { operator delete(block); }
