#include <gtest/gtest.h>

#include <thread>

#include "enclave/platform/clock.h"

namespace tfaas {
namespace {

TEST(ThreadCpuClockTest, WithoutTheKernelsHelpCountsAllButRests) {
  constexpr std::chrono::milliseconds kStep(20);
  const auto began = std::chrono::steady_clock::now();
  const ThreadCpuClock clock(std::nullopt);
  std::this_thread::sleep_for(kStep);
  {
    const ThreadCpuClock::Resting resting;
    const Duration before = clock.used();
    std::this_thread::sleep_for(kStep);
    EXPECT_EQ(clock.used(), before);
  }
  std::this_thread::sleep_for(kStep);
  const Duration used = clock.used();
  EXPECT_GE(used, 2 * kStep);
  EXPECT_LE(used, std::chrono::steady_clock::now() - began - kStep);
}

}  // namespace
}  // namespace tfaas
