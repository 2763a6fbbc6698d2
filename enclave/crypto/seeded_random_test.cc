#include "enclave/crypto/seeded_random.h"

#include <gtest/gtest.h>

#include <thread>

#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

Bytes draw_seeded(char seed, ByteView label) {
  const SeededRandom seeded(Bytes(kKeyBytes, seed), label);
  return random_bytes(kKeyBytes);
}

TEST(SeededRandomTest, FollowsFromTheSeedAndTheLabel) {
  EXPECT_EQ(draw_seeded('a', "one"), draw_seeded('a', "one"));
  EXPECT_NE(draw_seeded('a', "one"), draw_seeded('b', "one"));
  EXPECT_NE(draw_seeded('a', "one"), draw_seeded('a', "two"));
}

TEST(SeededRandomTest, ReachesNoKeyThatIsMadeAfterItOrOnAnotherThread) {
  const auto draw_around = [] {
    Bytes beside;
    {
      const SeededRandom seeded(Bytes(kKeyBytes, 'a'), "one");
      std::thread([&] { beside = random_bytes(kKeyBytes); }).join();
    }
    return std::pair(beside, random_bytes(kKeyBytes));
  };
  const auto first = draw_around();
  const auto second = draw_around();
  EXPECT_NE(first.first, second.first);
  EXPECT_NE(first.second, second.second);
}

}  // namespace
}  // namespace tfaas::crypto
