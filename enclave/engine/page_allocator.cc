#include "enclave/engine/page_allocator.h"

#include <sys/mman.h>

#include "enclave/base/limits.h"

namespace tfaas::engine {
namespace {

// Only the heap asks for this alignment, which is its page's size.
constexpr size_t kHeapPageBytes = 256 * kKiB;
constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

int protection_of(v8::PageAllocator::Permission permission) {
  switch (permission) {
    case v8::PageAllocator::kRead:
      return PROT_READ;
    case v8::PageAllocator::kReadWrite:
      return PROT_READ | PROT_WRITE;
    case v8::PageAllocator::kReadWriteExecute:
      return PROT_READ | PROT_WRITE | PROT_EXEC;
    case v8::PageAllocator::kReadExecute:
      return PROT_READ | PROT_EXEC;
    default:
      return PROT_NONE;
  }
}

char* map_aligned(void* hint, size_t size_bytes, size_t spare_bytes, size_t alignment, int protection) {
  void* mapped = mmap(hint, size_bytes + spare_bytes, protection, kPrivate, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const size_t before_bytes = -reinterpret_cast<uintptr_t>(mapped) % alignment;
  char* start = static_cast<char*>(mapped) + before_bytes;
  if (before_bytes > 0) munmap(mapped, before_bytes);
  if (before_bytes < spare_bytes) munmap(start + size_bytes, spare_bytes - before_bytes);
  return start;
}

// The allocator's own records are no sandbox's, so that no thread is parked while it holds this lock.
struct Bookkeeping {
  explicit Bookkeeping(std::mutex& mutex) : lock(mutex) {}

  MemoryAccount::Charging to_enclave{nullptr};
  std::scoped_lock<std::mutex> lock;
};

}  // namespace

PageAllocator& PageAllocator::shared() {
  static PageAllocator allocator;
  return allocator;
}

void* PageAllocator::AllocatePages(void* hint, size_t size_bytes, size_t alignment, Permission permission) {
  const Use use = permission == kNoAccessWillJitLater ? Use::kCode
                  : alignment >= kHeapPageBytes       ? Use::kHeap
                                                      : Use::kBuffer;
  MemoryAccount* account = MemoryAccount::current();
  // A process has only so many mappings and addresses, so even an empty region has a price.
  const size_t fee_bytes = use == Use::kHeap ? 0 : (64 * kKiB) + (size_bytes / 2048);
  if (account != nullptr && use == Use::kHeap && !account->admits_vital(size_bytes)) return nullptr;
  if (account != nullptr && use == Use::kBuffer && !account->admits_buffer(fee_bytes)) return nullptr;

  char* start = map_aligned(hint, size_bytes, alignment - kPageBytes, alignment, protection_of(permission));
  if (start == nullptr || account == nullptr) return start;
  const Bookkeeping bookkeeping(mutex_);
  Region& region = regions_[start] = {account, use, size_bytes, fee_bytes};
  MemoryAccount::charge(account, fee_bytes);
  if (use == Use::kHeap || protection_of(permission) != PROT_NONE) set_committed(region, size_bytes);
  return start;
}

bool PageAllocator::FreePages(void* address, size_t size_bytes) {
  {
    const Bookkeeping bookkeeping(mutex_);
    if (const auto freed = regions_.extract(static_cast<char*>(address))) {
      set_committed(freed.mapped(), 0);
      MemoryAccount::refund(freed.mapped().account, freed.mapped().fee_bytes);
    }
  }
  return munmap(address, size_bytes) == 0;
}

bool PageAllocator::ReleasePages(void* address, size_t size_bytes, size_t kept_bytes) {
  {
    const Bookkeeping bookkeeping(mutex_);
    if (const auto found = regions_.find(static_cast<char*>(address)); found != regions_.end()) {
      found->second.size_bytes = kept_bytes;
      set_committed(found->second, std::min(found->second.committed_bytes, kept_bytes));
    }
  }
  return munmap(static_cast<char*>(address) + kept_bytes, size_bytes - kept_bytes) == 0;
}

bool PageAllocator::SetPermissions(void* address, size_t size_bytes, Permission permission) {
  const int protection = protection_of(permission);
  if (protection != PROT_NONE && !grow(address, size_bytes, Use::kBuffer)) return false;
  if (mprotect(address, size_bytes, protection) != 0) return false;
  if (permission != kNoAccess) return true;
  shrink(address, size_bytes, Use::kBuffer);
  return DiscardSystemPages(address, size_bytes);
}

// V8 gives a region of code its permissions once, and then says so when it starts to use a part.
bool PageAllocator::RecommitPages(void* address, size_t size_bytes, Permission) {
  return grow(address, size_bytes, Use::kCode);
}

bool PageAllocator::DiscardSystemPages(void* address, size_t size_bytes) {
  return madvise(address, size_bytes, MADV_DONTNEED) == 0;
}

bool PageAllocator::DecommitPages(void* address, size_t size_bytes) {
  shrink(address, size_bytes, Use::kBuffer);
  return mmap(address, size_bytes, PROT_NONE, kPrivate | MAP_FIXED, -1, 0) == address;
}

void PageAllocator::discard_large_regions(MemoryAccount& account) {
  const Bookkeeping bookkeeping(mutex_);
  for (auto& [start, region] : regions_) {
    if (region.account != &account || region.use == Use::kCode || region.size_bytes <= kHeapPageBytes) continue;
    DiscardSystemPages(start, region.size_bytes);
    set_committed(region, 0);
  }
}

bool PageAllocator::grow(void* address, size_t size_bytes, Use use) {
  const Bookkeeping bookkeeping(mutex_);
  const auto [region, offset] = find(address, use);
  if (region == nullptr || offset + size_bytes <= region->committed_bytes) return true;
  const size_t added_bytes = offset + size_bytes - region->committed_bytes;
  if (!(use == Use::kBuffer ? region->account->admits_buffer(added_bytes) : region->account->admits_vital(added_bytes)))
    return false;
  set_committed(*region, offset + size_bytes);
  return true;
}

void PageAllocator::shrink(void* address, size_t size_bytes, Use use) {
  const Bookkeeping bookkeeping(mutex_);
  const auto [region, offset] = find(address, use);
  if (region != nullptr && offset < region->committed_bytes && offset + size_bytes >= region->committed_bytes)
    set_committed(*region, offset);
}

std::pair<PageAllocator::Region*, size_t> PageAllocator::find(void* address, Use use) {
  auto found = regions_.upper_bound(static_cast<char*>(address));
  if (found == regions_.begin()) return {};
  --found;
  const auto offset = static_cast<size_t>(static_cast<char*>(address) - found->first);
  if (offset >= found->second.size_bytes || found->second.use != use) return {};
  return {&found->second, offset};
}

void PageAllocator::set_committed(Region& region, size_t size_bytes) {
  const size_t before_bytes = std::exchange(region.committed_bytes, size_bytes);
  if (region.use == Use::kHeap) region.account->heap_page_bytes += size_bytes - before_bytes;
  if (size_bytes >= before_bytes) return MemoryAccount::charge(region.account, size_bytes - before_bytes);
  MemoryAccount::refund(region.account, before_bytes - size_bytes);
}

}  // namespace tfaas::engine
