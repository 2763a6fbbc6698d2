#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class CheckpointTest : public TestRealm {
 protected:
  proto::Checkpoint advance(int count) {
    for (int i = 0; i < count; ++i) EXPECT_EQ(deploy(ann, {{"f"}}), "ok");
    return *registry->checkpoint();
  }

  std::string check(const proto::Checkpoint& checkpoint) {
    return outcome_of(host.finish(registry->check(checkpoint)));
  }
};

TEST_F(CheckpointTest, AcceptsEveryEarlierHeadInAFewReads) {
  EXPECT_EQ(registry->checkpoint(), nullptr);
  EXPECT_EQ(code_of("f"), "NOT_FOUND");
  std::vector<proto::Checkpoint> seen{advance(0)};
  while (seen.size() < 600) seen.push_back(advance(1));
  for (const proto::Checkpoint& checkpoint : seen) {
    restart();
    host.read_count = 0;
    ASSERT_EQ(check(checkpoint), "ok") << checkpoint.sequence();
    ASSERT_LE(host.read_count, 4U);
  }
}

TEST_F(CheckpointTest, CatchesARollbackAndAForkHoweverFarItHasAdvanced) {
  const proto::Checkpoint shared = advance(3);
  const auto old_records = host.records;
  const proto::Checkpoint undone = advance(2);
  host.records = old_records;
  restart();
  for (int i = 0; i < 50; ++i, advance(1)) {
    ASSERT_EQ(check(undone), "INTEGRITY") << i;
    ASSERT_EQ(check(shared), "ok") << i;
  }
}

TEST_F(CheckpointTest, IsNotFooledByAHistoryThatMixesTwoForks) {
  const auto old_records = host.records;
  const proto::Checkpoint undone = advance(1);
  advance(1);
  const auto undone_records = std::exchange(host.records, old_records);
  restart();
  advance(2);
  const auto forked_records = host.records;
  for (const auto& forked : forked_records) {
    for (const auto& other : undone_records) {
      if (other.first == Records::kRegistryPlace) continue;
      host.records = forked_records;
      host.records[forked.first] = other.second;
      restart();
      EXPECT_EQ(check(undone), "INTEGRITY");
    }
  }
}

TEST_F(CheckpointTest, RefusesOneThatThisRealmDidNotMake) {
  const proto::Checkpoint first = advance(1);
  const proto::Checkpoint second = advance(1);
  std::vector<proto::Checkpoint> forged(4, second);
  forged[0].set_sequence(first.sequence());
  forged[1].set_head_sha256(first.head_sha256());
  forged[2].set_mac(first.mac());
  forged[3].clear_mac();
  for (const proto::Checkpoint& checkpoint : forged) EXPECT_EQ(check(checkpoint), "BAD_INPUT");
  restart({}, "another realm's key");
  EXPECT_EQ(check(second), "BAD_INPUT");
}

TEST_F(CheckpointTest, NamesACommitOnlyOnceItIsKnownToHaveHappened) {
  advance(1);
  host.writes_left = 0;
  host.applies_failed_writes = true;
  EXPECT_EQ(deploy(ann, {{"f", "new"}}), "UNAVAILABLE");
  EXPECT_EQ(registry->checkpoint()->sequence(), 1U);
  EXPECT_EQ(code_of("f"), "new");
  EXPECT_EQ(registry->checkpoint()->sequence(), 2U);
}

}  // namespace
}  // namespace tfaas
