// Replaces malloc for the whole process, as V8, ICU and OpenSSL all take memory that no limit of V8's sees.
// glibc still does the allocating. A header before each block says whose it is.
#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "enclave/engine/block_cache.h"
#include "enclave/engine/memory_account.h"

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator.
extern "C" {
void* __libc_malloc(size_t size_bytes);
void* __libc_calloc(size_t count, size_t size_bytes);
void* __libc_realloc(void* block, size_t size_bytes);
void* __libc_memalign(size_t alignment, size_t size_bytes);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace tfaas::engine {
namespace {

struct alignas(std::max_align_t) BlockHeader {
  MemoryAccount* account;
  uint64_t size_bytes : 56;
  uint64_t offset_log2 : 8;  // From the start of glibc's block to the caller's. 0 once it is freed.
};

constexpr size_t kHeaderBytes = 16;
constexpr size_t kLargestBlockBytes = size_t{1} << 46U;
static_assert(sizeof(BlockHeader) == kHeaderBytes);

// No thread ends before the process does, so none leaves its cache behind.
constinit thread_local BlockCache freed_blocks;

BlockHeader& header_of(void* data) { return static_cast<BlockHeader*>(data)[-1]; }
size_t offset_of(const BlockHeader& header) { return size_t{1} << header.offset_log2; }

// With glibc's own word, and its rounding on average.
size_t cost_of(const BlockHeader& header) { return header.size_bytes + offset_of(header) + 16; }

// No caller in V8 survives a refusal, so a sandbox that is far past its limit stops here for good.
bool may_allocate(size_t size_bytes) {
  MemoryAccount* account = MemoryAccount::current();
  if (account != nullptr && !account->admits_vital(size_bytes)) account->park();
  if (size_bytes > kLargestBlockBytes) errno = ENOMEM;
  return size_bytes <= kLargestBlockBytes;
}

void* label(void* block, size_t size_bytes, size_t offset = kHeaderBytes) {
  if (block == nullptr) return nullptr;
  void* data = static_cast<char*>(block) + offset;
  header_of(data) = {MemoryAccount::current(), size_bytes, static_cast<uint64_t>(std::countr_zero(offset))};
  MemoryAccount::charge(header_of(data).account, cost_of(header_of(data)));
  return data;
}

size_t block_bytes_for(size_t size_bytes) { return BlockCache::rounded(size_bytes + kHeaderBytes); }

void* allocate(size_t size_bytes, size_t alignment = kHeaderBytes) {
  if (!may_allocate(size_bytes) || alignment > kLargestBlockBytes) return nullptr;
  if (alignment <= kHeaderBytes) {
    void* block = freed_blocks.take(size_bytes + kHeaderBytes);
    return label(block != nullptr ? block : __libc_malloc(block_bytes_for(size_bytes)), size_bytes);
  }
  const size_t offset = std::bit_ceil(alignment);
  return label(__libc_memalign(offset, size_bytes + offset), size_bytes, offset);
}

void release(void* data) {
  if (data == nullptr) return;
  const BlockHeader header = header_of(data);
  // It would be handed out twice.
  if (header.offset_log2 == 0) std::abort();
  header_of(data).offset_log2 = 0;
  if (offset_of(header) == kHeaderBytes) {
    freed_blocks.give(&header_of(data), header.size_bytes + kHeaderBytes, __libc_free);
  } else {
    __libc_free(static_cast<char*>(data) - offset_of(header));
  }
  MemoryAccount::refund(header.account, cost_of(header));
}

void* reallocate(void* data, size_t size_bytes) {
  if (data == nullptr) return allocate(size_bytes);
  const BlockHeader old = header_of(data);
  if (size_bytes == 0 || offset_of(old) != kHeaderBytes) {
    void* moved = size_bytes == 0 ? nullptr : allocate(size_bytes);
    if (moved != nullptr) std::memcpy(moved, data, std::min<size_t>(size_bytes, old.size_bytes));
    if (moved != nullptr || size_bytes == 0) release(data);
    return moved;
  }
  if (!may_allocate(size_bytes)) return nullptr;
  void* moved = label(__libc_realloc(&header_of(data), block_bytes_for(size_bytes)), size_bytes);
  if (moved != nullptr) MemoryAccount::refund(old.account, cost_of(old));
  return moved;
}

void* allocate_zeros(size_t count, size_t each_bytes) {
  size_t size_bytes = 0;
  if (__builtin_mul_overflow(count, each_bytes, &size_bytes)) size_bytes = SIZE_MAX;
  if (size_bytes > BlockCache::kLargestBytes)
    return may_allocate(size_bytes) ? label(__libc_calloc(1, block_bytes_for(size_bytes)), size_bytes) : nullptr;
  void* data = allocate(size_bytes);
  return data != nullptr ? std::memset(data, 0, size_bytes) : nullptr;
}

}  // namespace

// All that glibc's manual asks of a replacement.
#define TFAAS_EXPORT extern "C" [[gnu::visibility("default")]]
// These two are each made one function, as they are the hottest in the enclave.
TFAAS_EXPORT [[gnu::flatten]] void* malloc(size_t size_bytes) noexcept { return allocate(size_bytes); }
TFAAS_EXPORT [[gnu::flatten]] void free(void* data) noexcept { release(data); }
TFAAS_EXPORT void* calloc(size_t count, size_t each_bytes) noexcept { return allocate_zeros(count, each_bytes); }
TFAAS_EXPORT void* realloc(void* data, size_t size_bytes) noexcept { return reallocate(data, size_bytes); }
TFAAS_EXPORT void* memalign(size_t alignment, size_t size_bytes) noexcept { return allocate(size_bytes, alignment); }
TFAAS_EXPORT void* aligned_alloc(size_t alignment, size_t size_bytes) noexcept {
  return allocate(size_bytes, alignment);
}
TFAAS_EXPORT int posix_memalign(void** data, size_t alignment, size_t size_bytes) noexcept {
  *data = allocate(size_bytes, alignment);
  return *data != nullptr ? 0 : ENOMEM;
}
TFAAS_EXPORT void* valloc(size_t size_bytes) noexcept { return allocate(size_bytes, 4096); }
TFAAS_EXPORT void* pvalloc(size_t size_bytes) noexcept { return allocate(size_bytes | 4095U, 4096); }
TFAAS_EXPORT size_t malloc_usable_size(void* data) noexcept { return data != nullptr ? header_of(data).size_bytes : 0; }

}  // namespace tfaas::engine
