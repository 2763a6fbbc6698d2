#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "enclave/base/limits.h"
#include "enclave/engine/block_cache.h"
#include "enclave/engine/memory_account.h"

namespace tfaas::engine {
namespace {

// Through these, so that the compiler cannot leave a pair of calls out.
void* (*const volatile allocate_block)(size_t) = std::malloc;
void* (*const volatile allocate_zeroed_block)(size_t, size_t) = std::calloc;
void (*const volatile free_block)(void*) = std::free;

TEST(BlockCache, RoundsSoThatABlockServesItsWholeClass) {
  BlockCache cache;
  for (size_t freed = 16; freed <= BlockCache::kLargestBytes; ++freed) {
    ASSERT_GE(BlockCache::rounded(freed), freed);
    alignas(16) std::array<char, 16> block{};
    for (size_t wanted = freed; wanted < freed + 32; ++wanted) {
      cache.give(block.data(), freed, [](void*) {});
      if (cache.take(wanted) != nullptr) {
        ASSERT_GE(BlockCache::rounded(freed), wanted);
      }
      cache.clear([](void*) {});
    }
  }
}

TEST(BlockCache, HoldsNoMoreThanItsBound) {
  constexpr size_t kBlockBytes = 1000;
  BlockCache cache;
  for (size_t i = 0; i < 1000; ++i) cache.give(allocate_block(kBlockBytes), kBlockBytes, free_block);
  size_t held_bytes = 0;
  for (void* block = nullptr; (block = cache.take(kBlockBytes)) != nullptr; free_block(block))
    held_bytes += kBlockBytes;
  EXPECT_GT(held_bytes, 0);
  EXPECT_LE(held_bytes, BlockCache::kMaxHeldBytes);
}

TEST(CountedMalloc, ZeroesABlockThatItReuses) {
  constexpr size_t kBlockBytes = 100;
  void* used = std::memset(allocate_block(kBlockBytes), 's', kBlockBytes);
  free_block(used);
  auto* reused = static_cast<char*>(allocate_zeroed_block(1, kBlockBytes));
  EXPECT_EQ(reused, used);
  EXPECT_EQ(std::count(reused, reused + kBlockBytes, 0), kBlockBytes);
  free_block(reused);
}

TEST(CountedMalloc, ChargesAReusedBlockToItsNewOwner) {
  std::atomic<Health> health = Health::kWell;
  const std::array accounts{MemoryAccount::open(kMiB, health), MemoryAccount::open(kMiB, health)};
  const auto allocate_for = [](const MemoryAccount::Owner& account) {
    const MemoryAccount::Charging charging(account.get());
    return allocate_block(100);
  };
  free_block(allocate_for(accounts[0]));
  void* block = allocate_for(accounts[1]);
  EXPECT_EQ(accounts[0]->bytes(), 0);
  EXPECT_GE(accounts[1]->bytes(), 100);
  free_block(block);
}

TEST(CountedMallocDeathTest, StopsAtASecondFree) {
  void* block = allocate_block(100);
  EXPECT_EXIT((free_block(block), free_block(block)), testing::KilledBySignal(SIGABRT), "^$");
  free_block(block);
}

}  // namespace
}  // namespace tfaas::engine
