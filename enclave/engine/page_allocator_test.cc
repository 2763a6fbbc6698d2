#include "enclave/engine/page_allocator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

namespace tfaas::engine {
namespace {

class LargeObjects : public testing::Test {
 protected:
  char* allocate_for(const MemoryAccount::Owner& account, size_t size_bytes) {
    const MemoryAccount::Charging charging(account.get());
    return static_cast<char*>(pages.AllocatePages(nullptr, size_bytes, 256 * kKiB, PageAllocator::kReadWrite));
  }

  PageAllocator pages;
  std::atomic<Health> health = Health::kWell;
  MemoryAccount::Owner first = MemoryAccount::open(64 * kMiB, health);
  MemoryAccount::Owner second = MemoryAccount::open(64 * kMiB, health);
};

TEST_F(LargeObjects, LeaveNothingInPagesThatAnotherFunctionGets) {
  constexpr size_t kSmallerBytes = 768 * kKiB;
  char* secret = allocate_for(first, kMiB);
  std::memset(secret, 's', kMiB);
  pages.FreePages(secret, kMiB);
  char* reused = allocate_for(second, kSmallerBytes);
  ASSERT_EQ(static_cast<void*>(reused), secret);
  EXPECT_EQ(std::count(reused, reused + kSmallerBytes, 0), kSmallerBytes);
  EXPECT_EQ(first->bytes(), 0);
  EXPECT_EQ(second->bytes(), kSmallerBytes);
  pages.FreePages(reused, kSmallerBytes);
}

TEST_F(LargeObjects, NeverGetPagesThatWereProtected) {
  char* guarded = allocate_for(first, kMiB);
  pages.SetPermissions(guarded + (512 * kKiB), 4 * kKiB, PageAllocator::kNoAccess);
  pages.FreePages(guarded, kMiB);
  char* next = allocate_for(second, kMiB);
  EXPECT_EQ(std::count(next, next + kMiB, 0), kMiB);
  pages.FreePages(next, kMiB);
}

TEST(RegionCache, DropsTheOldestPastItsBound) {
  std::vector<char> memory(RegionCache::kMaxHeldBytes + kMiB);
  RegionCache cache;
  for (size_t at = 0; at < RegionCache::kMaxHeldBytes; at += kMiB) EXPECT_TRUE(cache.give({&memory[at], kMiB}).empty());
  const std::vector<RegionCache::Region> dropped = cache.give({&memory[RegionCache::kMaxHeldBytes], kMiB});
  ASSERT_EQ(dropped.size(), 1);
  EXPECT_EQ(static_cast<void*>(dropped.front().data()), memory.data());
  EXPECT_TRUE(cache.take(kMiB + 1).empty());
  EXPECT_TRUE(cache.take(kMiB / 2).empty());
  EXPECT_EQ(cache.take(kMiB).size(), kMiB);
}

}  // namespace
}  // namespace tfaas::engine
