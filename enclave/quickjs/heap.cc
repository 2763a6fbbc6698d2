#include "enclave/quickjs/heap.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "enclave/crypto/symmetric.h"
#include "enclave/quickjs/brake.h"

namespace tfaas::quickjs {
namespace {

// Ours, and about malloc's own.
constexpr size_t kBlockOverheadBytes = 48;

uint64_t random_seed() {
  uint64_t seed = 0;
  std::memcpy(&seed, crypto::random_bytes(sizeof seed).data(), sizeof seed);
  return seed;
}

}  // namespace

JSContext* Heap::start_runtime() {
  static constexpr JSMallocFunctions kAllocator{
      // QuickJS has ruled out that the product overflows.
      .js_calloc = [](void* self, size_t count,
                      size_t size) { return static_cast<Heap*>(self)->allocate(count * size, true); },
      .js_malloc = [](void* self, size_t size) { return static_cast<Heap*>(self)->allocate(size, false); },
      .js_free = [](void* self, void* data) { static_cast<Heap*>(self)->release(data); },
      .js_realloc = [](void* self, void* data,
                       size_t size) { return static_cast<Heap*>(self)->reallocate(data, size); },
      .js_malloc_usable_size = [](const void* data) { return static_cast<const Block*>(data)[-1].size_bytes; }};
  clear();
  JSRuntime* runtime = JS_NewRuntime2(&kAllocator, this);
  JS_SetMaxStackSize(runtime, kScriptStackBytes);
  JS_SeedRandom(runtime, random_seed());
  context_ = JS_NewContextRaw(runtime);
  JS_SetScope(context_, JS_UNDEFINED);
  // Not `performance`, which reads the system's clock, nor the web's APIs, which enclave/api/ has.
  for (const auto add : {JS_AddIntrinsicBaseObjects, JS_AddIntrinsicDate, JS_AddIntrinsicEval, JS_AddIntrinsicRegExp,
                         JS_AddIntrinsicJSON, JS_AddIntrinsicProxy, JS_AddIntrinsicMapSet, JS_AddIntrinsicTypedArrays,
                         JS_AddIntrinsicPromise, JS_AddIntrinsicWeakRef}) {
    add(context_);
  }
  const auto on_poll = [](JSRuntime*, void* self) {
    static_cast<Heap*>(self)->enforce_limit();
    return 0;
  };
  JS_SetInterruptHandler(runtime, on_poll, this);
  return context_;
}

void Heap::clear() {
  context_ = nullptr;
  for (Block* block = blocks_.next; block != &blocks_;) std::free(std::exchange(block, block->next));
  blocks_ = {&blocks_, &blocks_, 0};
  refund(bytes());
  collect_at_bytes_ = limit_bytes_;
}

// No collection can run here, so garbage may take the heap past its limit until the next poll.
void Heap::require_room(size_t size_bytes) const {
  if (size_bytes > limit_bytes_ || bytes() + size_bytes > 2 * limit_bytes_) throw Stop{.is_out_of_memory = true};
}

void Heap::charge(size_t size_bytes) {
  require_room(size_bytes);
  bytes_.store(bytes() + size_bytes, std::memory_order_relaxed);
  total_bytes_ += size_bytes;
  if (bytes() > collect_at_bytes_ && context_ != nullptr) JS_PollSoon(context_);
}

void Heap::refund(size_t size_bytes) {
  bytes_.store(bytes() - size_bytes, std::memory_order_relaxed);
  total_bytes_ -= size_bytes;
}

void Heap::enforce_limit() {
  if (bytes() <= collect_at_bytes_) return;
  JS_RunGC(JS_GetRuntime(context_));
  if (bytes() > limit_bytes_) throw Stop{.is_out_of_memory = true};
  // Close to its limit, a function must still get some work done between collections.
  collect_at_bytes_ = std::max(limit_bytes_, bytes() + (limit_bytes_ / 8));
}

void* Heap::allocate(size_t size_bytes, bool is_zeroed) {
  // First, so that no sum below overflows.
  require_room(size_bytes);
  charge(size_bytes + kBlockOverheadBytes);
  return link(is_zeroed ? std::calloc(1, sizeof(Block) + size_bytes) : std::malloc(sizeof(Block) + size_bytes),
              size_bytes);
}

void* Heap::reallocate(void* data, size_t size_bytes) {
  if (data == nullptr) return allocate(size_bytes, false);
  Block* block = static_cast<Block*>(data) - 1;
  if (size_bytes > limit_bytes_) throw Stop{.is_out_of_memory = true};
  refund(block->size_bytes);
  charge(size_bytes);
  auto* moved = static_cast<Block*>(std::realloc(block, sizeof(Block) + size_bytes));
  if (moved == nullptr) throw Stop{.is_out_of_memory = true};
  moved->size_bytes = size_bytes;
  moved->previous->next = moved->next->previous = moved;
  return moved + 1;
}

void Heap::release(void* data) {
  if (data == nullptr) return;
  Block* block = static_cast<Block*>(data) - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  refund(block->size_bytes + kBlockOverheadBytes);
  std::free(block);
}

void* Heap::link(void* memory, size_t size_bytes) {
  if (memory == nullptr) throw Stop{.is_out_of_memory = true};
  auto* block = new (memory) Block{&blocks_, blocks_.next, size_bytes};
  block->previous->next = block->next->previous = block;
  return block + 1;
}

}  // namespace tfaas::quickjs
