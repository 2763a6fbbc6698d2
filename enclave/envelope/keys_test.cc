#include "enclave/envelope/keys.h"

#include <gtest/gtest.h>

namespace tfaas {
namespace {

constexpr Time kStart{std::chrono::seconds(kReleaseUnixS)};
constexpr auto kLifetime = NodeEnvelopeKey::kLifetime;

Bytes nth_id(size_t number) {
  Bytes id(4, 'x');
  append_u32_be(id, number);
  return id;
}

void fill(NodeEnvelopeKey& key) {
  for (size_t number = 0; number < NodeEnvelopeKey::kMaxEnvelopes; ++number)
    ASSERT_TRUE(key.claim(nth_id(number), kStart));
}

TEST(NodeEnvelopeKey, NeverSaysOfAnOpenedEnvelopeThatItDidNotRun) {
  NodeEnvelopeKey key(kStart);
  ASSERT_TRUE(key.claim(nth_id(1), kStart));
  for (const Time now : {kStart, kStart + kLifetime}) {
    const Result<> again = key.claim(nth_id(1), now);
    ASSERT_FALSE(again);
    EXPECT_TRUE(again.failure().may_have_run);
    EXPECT_FALSE(again.failure().is_misdirected);
  }
}

TEST(NodeEnvelopeKey, TurnsAwayNewEnvelopesOnceOld) {
  NodeEnvelopeKey key(kStart);
  const Result<> late = key.claim(nth_id(1), kStart + kLifetime);
  ASSERT_FALSE(late);
  EXPECT_TRUE(late.failure().is_misdirected);
  EXPECT_FALSE(late.failure().may_have_run);
}

TEST(NodeEnvelopeKeys, RotatesAFullKeyRatherThanForget) {
  NodeEnvelopeKeys keys;
  const auto first = keys.find(keys.current(kStart).id, kStart);
  fill(*first);
  EXPECT_TRUE(first->claim(nth_id(NodeEnvelopeKey::kMaxEnvelopes), kStart).failure().is_misdirected);
  EXPECT_TRUE(first->claim(nth_id(0), kStart).failure().may_have_run);
  EXPECT_NE(keys.current(kStart).id, first->id);
  EXPECT_EQ(keys.find(first->id, kStart), first);
}

TEST(NodeEnvelopeKeys, KeepsFewKeysAndNoOldOnes) {
  NodeEnvelopeKeys keys;
  const Bytes first = keys.current(kStart).id;
  for (size_t count = 0; count < NodeEnvelopeKeys::kMaxKeys; ++count) fill(*keys.find(keys.current(kStart).id, kStart));
  const Bytes last = keys.current(kStart).id;
  EXPECT_EQ(keys.find(first, kStart), nullptr);
  EXPECT_NE(keys.find(last, kStart + kLifetime), nullptr);
  EXPECT_EQ(keys.find(last, kStart + 2 * kLifetime), nullptr);
}

}  // namespace
}  // namespace tfaas
