// V8's source of pages: heaps, code, WebAssembly memories and resizable buffers. It charges each region to the
// account that reserved it. Any thread may call it.
#pragma once

#include <v8-platform.h>

#include <map>
#include <mutex>

#include "enclave/engine/memory_account.h"
#include "enclave/engine/region_cache.h"

namespace tfaas::engine {

class PageAllocator : public v8::PageAllocator {
 public:
  static PageAllocator& shared();

  // Before V8 starts.
  void fit_into(const Capacity& capacity) { capacity_ = capacity; }
  [[nodiscard]] bool can_discard() const { return capacity_.can_discard_pages; }

  // For a sandbox that will never run again. Small regions stay, as V8 may have put shared things there.
  void discard_large_regions(MemoryAccount& account);

  size_t AllocatePageSize() override { return kPageBytes; }
  size_t CommitPageSize() override { return kPageBytes; }
  void SetRandomMmapSeed(int64_t) override {}
  void* GetRandomMmapAddr() override { return nullptr; }

  using v8::PageAllocator::AllocatePages;
  void* AllocatePages(void* hint, size_t size_bytes, size_t alignment, Permission permission) override;
  bool FreePages(void* address, size_t size_bytes) override;
  bool ReleasePages(void* address, size_t size_bytes, size_t kept_bytes) override;
  bool SetPermissions(void* address, size_t size_bytes, Permission permission) override;
  bool RecommitPages(void* address, size_t size_bytes, Permission permission) override;
  bool DiscardSystemPages(void* address, size_t size_bytes) override;
  bool DecommitPages(void* address, size_t size_bytes) override;
  bool SealPages(void*, size_t) override { return true; }

 private:
  static constexpr size_t kPageBytes = 4096;

  enum class Use : uint8_t { kHeap, kCode, kBuffer };

  struct Region {
    MemoryAccount* account;
    Use use;
    size_t fee_bytes;
    size_t size_bytes = 0;
    size_t committed_bytes = 0;  // From its start.
    bool can_be_reused = false;  // It is all readable and writable still, and aligned as a heap page.
  };

  // Null if no dead region fits.
  char* reuse_region(size_t size_bytes);
  void forbid_reuse(void* address);
  // Sets what is committed of the region of this use that holds `address`: up to there, plus `size_bytes`.
  bool grow(void* address, size_t size_bytes, Use use);
  void shrink(void* address, size_t size_bytes, Use use);
  std::pair<Region*, size_t> find(void* address, Use use);
  bool has_addresses_for(const MemoryAccount& account, size_t size_bytes);
  void set_size(Region& region, size_t size_bytes);
  bool give_back(void* address, size_t size_bytes, int protection) const;
  static void set_committed(Region& region, size_t size_bytes);

  Capacity capacity_;
  std::mutex mutex_;
  size_t address_bytes_ = 0;
  std::map<char*, Region> regions_;
  RegionCache dead_regions_;
};

}  // namespace tfaas::engine
