#include "enclave/engine/page_allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "enclave/base/limits.h"

namespace tfaas::engine {
namespace {

// Only the heap asks for this alignment, which is its page's size.
constexpr size_t kHeapPageBytes = 256 * kKiB;
// Populating cannot be interrupted, and holds up other threads' mappings.
constexpr size_t kLargestPopulatedBytes = 4 * kMiB;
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

// One call in place of a fault for each page. Linux before 5.14 refuses it, which only costs time.
void populate(char* start, size_t size_bytes) {
  constexpr int kPopulateForWriting = 23;
  madvise(start, size_bytes, kPopulateForWriting);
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
  // V8 reserves 4 GiB for a WebAssembly memory, in case it grows. No buffer gets past its account's limit, and nothing
  // touches one past its length, so the rest of such a region need not exist.
  if (account != nullptr && use == Use::kBuffer && permission == kNoAccess && size_bytes > kSandboxAddressBytes)
    size_bytes = std::min(size_bytes, (account->limit_bytes() / kMiB + 1) * kMiB);
  // A process has only so many mappings and addresses, so even an empty region has a price.
  const size_t fee_bytes = use == Use::kHeap ? 0 : (64 * kKiB) + (size_bytes / 2048);
  if (account != nullptr && use == Use::kHeap && !account->admits_vital(size_bytes)) return nullptr;
  if (account != nullptr && use == Use::kBuffer && !account->admits_buffer(fee_bytes)) return nullptr;
  if (account != nullptr && use == Use::kBuffer && !has_addresses_for(*account, size_bytes)) return nullptr;

  const bool is_for_one_object =
      account != nullptr && alignment == kHeapPageBytes && permission == kReadWrite && size_bytes > kHeapPageBytes;
  char* start = is_for_one_object ? reuse_region(size_bytes) : nullptr;
  if (start == nullptr) {
    start = map_aligned(hint, size_bytes, alignment - kPageBytes, alignment, protection_of(permission));
    if (start == nullptr || account == nullptr) return start;
    if (is_for_one_object && size_bytes <= kLargestPopulatedBytes && can_discard()) populate(start, size_bytes);
  }
  const Bookkeeping bookkeeping(mutex_);
  Region& region = regions_[start] = {account, use, fee_bytes};
  region.can_be_reused = is_for_one_object;
  set_size(region, size_bytes);
  MemoryAccount::charge(account, fee_bytes);
  if (use == Use::kHeap || protection_of(permission) != PROT_NONE) set_committed(region, size_bytes);
  return start;
}

// Zeroed, as it may have been another function's.
char* PageAllocator::reuse_region(size_t size_bytes) {
  RegionCache::Region dead;
  {
    const Bookkeeping bookkeeping(mutex_);
    dead = dead_regions_.take(size_bytes);
  }
  if (dead.empty()) return nullptr;
  if (dead.size() > size_bytes) munmap(dead.data() + size_bytes, dead.size() - size_bytes);
  return static_cast<char*>(std::memset(dead.data(), 0, size_bytes));
}

bool PageAllocator::FreePages(void* address, size_t size_bytes) {
  {
    const Bookkeeping bookkeeping(mutex_);
    if (const auto freed = regions_.extract(static_cast<char*>(address))) {
      size_bytes = freed.mapped().size_bytes;
      set_size(freed.mapped(), 0);
      set_committed(freed.mapped(), 0);
      MemoryAccount::refund(freed.mapped().account, freed.mapped().fee_bytes);
      if (freed.mapped().can_be_reused && size_bytes > kHeapPageBytes) {
        for (const auto dropped : dead_regions_.give({freed.key(), size_bytes})) munmap(dropped.data(), dropped.size());
        return true;
      }
    }
  }
  return munmap(address, size_bytes) == 0;
}

bool PageAllocator::ReleasePages(void* address, size_t size_bytes, size_t kept_bytes) {
  {
    const Bookkeeping bookkeeping(mutex_);
    if (const auto found = regions_.find(static_cast<char*>(address)); found != regions_.end()) {
      set_size(found->second, kept_bytes);
      set_committed(found->second, std::min(found->second.committed_bytes, kept_bytes));
    }
  }
  return munmap(static_cast<char*>(address) + kept_bytes, size_bytes - kept_bytes) == 0;
}

bool PageAllocator::SetPermissions(void* address, size_t size_bytes, Permission permission) {
  const int protection = protection_of(permission);
  if (protection != PROT_NONE && !grow(address, size_bytes, Use::kBuffer)) return false;
  if (permission != kReadWrite) forbid_reuse(address);
  if (mprotect(address, size_bytes, protection) != 0) return false;
  if (permission != kNoAccess) return true;
  shrink(address, size_bytes, Use::kBuffer);
  return give_back(address, size_bytes, PROT_NONE);
}

// V8 gives a region of code its permissions once, and then says so when it starts to use a part.
bool PageAllocator::RecommitPages(void* address, size_t size_bytes, Permission) {
  return grow(address, size_bytes, Use::kCode);
}

// Only a hint, for pages that stay charged. V8 gives it for each isolate's whole code range.
bool PageAllocator::DiscardSystemPages(void* address, size_t size_bytes) {
  return !can_discard() || madvise(address, size_bytes, MADV_DONTNEED) == 0;
}

bool PageAllocator::give_back(void* address, size_t size_bytes, int protection) const {
  if (can_discard()) return madvise(address, size_bytes, MADV_DONTNEED) == 0;
  return mmap(address, size_bytes, protection, kPrivate | MAP_FIXED, -1, 0) == address;
}

bool PageAllocator::DecommitPages(void* address, size_t size_bytes) {
  shrink(address, size_bytes, Use::kBuffer);
  forbid_reuse(address);
  // Each new isolate does this to one shared range, and in Gramine two such calls at once fail.
  const Bookkeeping bookkeeping(mutex_);
  return mmap(address, size_bytes, PROT_NONE, kPrivate | MAP_FIXED, -1, 0) == address;
}

void PageAllocator::discard_large_regions(MemoryAccount& account) {
  const Bookkeeping bookkeeping(mutex_);
  for (auto& [start, region] : regions_) {
    if (region.account != &account || region.use == Use::kCode || region.size_bytes <= kHeapPageBytes) continue;
    give_back(start, region.size_bytes, PROT_READ | PROT_WRITE);
    set_committed(region, 0);
  }
}

void PageAllocator::forbid_reuse(void* address) {
  const Bookkeeping bookkeeping(mutex_);
  if (Region* region = find(address, Use::kHeap).first) region->can_be_reused = false;
}

bool PageAllocator::grow(void* address, size_t size_bytes, Use use) {
  const Bookkeeping bookkeeping(mutex_);
  const auto [region, offset] = find(address, use);
  if (region == nullptr || offset + size_bytes <= region->committed_bytes) return true;
  const size_t added_bytes = offset + size_bytes - region->committed_bytes;
  if (!(use == Use::kBuffer ? region->account->admits_buffer(added_bytes) : region->account->admits_vital(added_bytes)))
    return false;
  if (offset + size_bytes > region->size_bytes) return false;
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

// Room beyond what a sandbox could fill comes from the half of the addresses that no other needs, and no sandbox gets
// much of that.
bool PageAllocator::has_addresses_for(const MemoryAccount& account, size_t size_bytes) {
  const Bookkeeping bookkeeping(mutex_);
  const size_t own_bytes = account.address_bytes + size_bytes;
  if (own_bytes <= kSandboxAddressBytes + (2 * account.limit_bytes())) return true;
  return own_bytes <= capacity_.address_bytes / 32 && address_bytes_ + size_bytes <= capacity_.address_bytes / 2;
}

void PageAllocator::set_size(Region& region, size_t size_bytes) {
  const size_t added_bytes = size_bytes - std::exchange(region.size_bytes, size_bytes);
  region.account->address_bytes += added_bytes;
  address_bytes_ += added_bytes;
}

void PageAllocator::set_committed(Region& region, size_t size_bytes) {
  const size_t before_bytes = std::exchange(region.committed_bytes, size_bytes);
  if (region.use == Use::kHeap) region.account->heap_page_bytes += size_bytes - before_bytes;
  if (size_bytes >= before_bytes) return MemoryAccount::charge(region.account, size_bytes - before_bytes);
  MemoryAccount::refund(region.account, before_bytes - size_bytes);
}

}  // namespace tfaas::engine
