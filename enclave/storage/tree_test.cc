#include "enclave/storage/tree.h"

#include <gtest/gtest.h>

#include <random>

#include "enclave/storage/memory_host.h"
#include "enclave/storage/nodes.h"

namespace tfaas {
namespace {

using Model = std::map<Bytes, Bytes>;

class TreeTest : public testing::Test {
 protected:
  TreeTest() { EXPECT_TRUE(host.finish(tree.create())); }

  std::string commit(Tree::Changes changes) {
    return outcome_of(host.finish(tree.commit(std::move(changes), Records::Batch(records))));
  }

  void fill(int count) {
    Tree::Changes changes;
    for (int i = 0; i < count; ++i) changes["key-" + std::to_string(i)] = "value-" + std::to_string(i);
    ASSERT_EQ(commit(changes), "ok");
  }

  // As an enclave that has just started would.
  Result<Model> read_afresh() {
    Tree fresh(records, "head");
    auto entries = host.finish(fresh.scan("", SIZE_MAX));
    if (!entries) return entries.failure();
    if (auto history = host.finish(fresh.extends({})); !history) return history.failure();
    Model model;
    for (const proto::TreeEntry& entry : *entries) {
      EXPECT_TRUE(model.empty() || model.rbegin()->first < entry.key());
      model[entry.key()] = entry.value();
    }
    return model;
  }

  MemoryHost host;
  Records records{host.store, "master secret", 1};
  Tree tree{records, "head"};
};

TEST_F(TreeTest, OpensANodeOfFormatOneAtItsOwnPlaceAlone) {
  const Bytes naming_key = crypto::derive("master secret", "tfaas/1 record names");
  const Bytes key = crypto::derive("master secret", "tfaas/1 record encryption");
  proto::TreeNode leaf;
  proto::TreeEntry& entry = *leaf.add_entries();
  entry.set_key("key");
  entry.set_value("value");
  const Bytes context = crypto::transcript({"tfaas/1 record", "1", "1", "here"});
  proto::Record record;
  record.set_format_version(1);
  record.set_epoch(1);
  record.set_ciphertext(crypto::encrypt(key, context, leaf.SerializeAsString()));
  host.records[crypto::hmac_sha256(naming_key, "here")] = record.SerializeAsString();
  host.records[crypto::hmac_sha256(naming_key, "elsewhere")] = record.SerializeAsString();

  NodeCache cache(4096);
  Nodes nodes(records, cache);
  auto found = host.finish(nodes.find("here", "key"));
  ASSERT_EQ(outcome_of(found), "ok");
  EXPECT_EQ(found->value_or(""), "value");
  EXPECT_EQ(outcome_of(host.finish(nodes.find("elsewhere", "key"))), "INTEGRITY");
}

TEST_F(TreeTest, RefusesACommitThatAnotherNodeHasOvertakenAndThenFollowsIt) {
  fill(100);
  Tree other(records, "head");
  ASSERT_TRUE(host.finish(other.commit({{"key-1", "theirs"}}, Records::Batch(records))));

  const Result<> overtaken = host.finish(tree.commit({{"key-2", "ours"}}, Records::Batch(records)));
  ASSERT_FALSE(overtaken);
  EXPECT_TRUE(overtaken.failure().is_conflict);
  EXPECT_EQ(*host.finish(tree.get("key-1")), "theirs");
  EXPECT_EQ(*host.finish(tree.get("key-2")), "value-2");
  EXPECT_EQ(commit({{"key-2", "ours"}}), "ok");
}

TEST_F(TreeTest, TellsANodeThatAnotherCommitRemovedFromOneThatIsLost) {
  fill(100);
  Tree other(records, "head");
  ASSERT_TRUE(*host.finish(other.refresh()));
  ASSERT_EQ(commit({{"key-1", "newer"}}), "ok");

  EXPECT_TRUE(host.finish(other.get("key-1")).failure().is_conflict);
  EXPECT_EQ(*host.finish(other.get("key-1")), "newer");
}

TEST_F(TreeTest, FollowsNoHeadOfAnotherHistory) {
  fill(100);
  const auto before_the_fork = host.records;
  ASSERT_EQ(commit({{"key-1", "ours"}}), "ok");
  host.records = before_the_fork;
  Tree other(records, "head");
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(outcome_of(host.finish(tree.refresh())), "INTEGRITY");
    ASSERT_TRUE(host.finish(other.commit({{"key-1", "theirs"}}, Records::Batch(records))));
  }
}

TEST_F(TreeTest, SeesThroughAFeignedConflict) {
  host.feigns_conflicts = true;
  EXPECT_EQ(commit({{"key", "once"}}), "ok");
}

TEST_F(TreeTest, ReportsAConflictOnlyOnceTheCommitCanNoLongerLand) {
  Records::Batch batch(records);
  batch.expect("a journal", "a stamp that it lacks");
  const Model before = host.records;
  EXPECT_TRUE(host.finish(tree.commit({{"key", "value"}}, std::move(batch))).failure().is_conflict);
  const auto& [head_name, old_head] = *before.begin();
  EXPECT_NE(host.records.at(head_name), old_head);
  EXPECT_EQ(*read_afresh(), Model{});
}

TEST_F(TreeTest, AgreesWithAMapOverRandomChangesAndLeavesNoGarbage) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed,cert-*): a failure must be repeatable.
  Model model;
  for (int round = 0; round < 300; ++round) {
    Tree::Changes changes;
    for (size_t i = random() % 60; i > 0; --i) {
      changes[std::to_string(random() % 3000)] =
          random() % 3 == 0 ? std::nullopt : std::optional(std::to_string(round));
    }
    ASSERT_EQ(commit(changes), "ok");
    for (const auto& [key, value] : changes) {
      model.erase(key);
      if (value) model[key] = *value;
      ASSERT_EQ(*host.finish(tree.get(key)), value);
    }
  }
  EXPECT_EQ(*read_afresh(), model);

  Tree::Changes removals;
  for (const auto& entry : model) removals[entry.first] = std::nullopt;
  ASSERT_EQ(commit(removals), "ok");
  // What is left is the head, and the history of 301 before it: a root, and leaves that are half full.
  EXPECT_EQ(host.records.size(), 2U + (301 / 24));
}

TEST_F(TreeTest, FindsOneOfManyKeysInAFewReads) {
  fill(20'000);
  Tree fresh(records, "head");
  host.read_count = 0;
  EXPECT_EQ(*host.finish(fresh.get("key-12345")), "value-12345");
  EXPECT_LE(host.read_count, 4U);
}

TEST_F(TreeTest, ShowsTheHostNoKeyOrValue) {
  fill(100);
  for (const auto& [name, value] : host.records) {
    for (const char* text : {"head", "key-", "value-"}) EXPECT_EQ((name + value).find(text), std::string::npos);
  }
}

TEST_F(TreeTest, NoticesAnyRecordThatIsChangedDroppedOrSwapped) {
  fill(100);
  const Model honest = host.records;
  for (const auto& [name, value] : honest) {
    for (size_t byte = 0; byte < value.size(); byte += byte < 40 ? 1 : 37) {
      host.records = honest;
      host.records[name][byte] ^= 1;
      EXPECT_EQ(outcome_of(read_afresh()), "INTEGRITY") << "byte " << byte;
    }
    host.records = honest;
    host.records.erase(name);
    EXPECT_EQ(outcome_of(read_afresh()), "INTEGRITY");
    for (const auto& [other_name, other_value] : honest) {
      host.records[name] = other_value;
      EXPECT_EQ(outcome_of(read_afresh()), other_name == name ? "ok" : "INTEGRITY");
    }
  }
}

TEST_F(TreeTest, FollowsTheStoreAfterACommitWhoseFateItDoesNotKnow) {
  for (const bool was_applied : {false, true}) {
    host.writes_left = 0;
    host.applies_failed_writes = was_applied;
    EXPECT_EQ(commit({{"key", "value"}}), "UNAVAILABLE");
    EXPECT_EQ(host.finish(tree.get("key"))->has_value(), was_applied);
  }
}

TEST_F(TreeTest, RefusesAnOlderHeadWhileItRuns) {
  const Model old_records = host.records;
  fill(1);
  host.writes_left = 0;
  EXPECT_EQ(commit({{"key", "value"}}), "UNAVAILABLE");
  host.records = old_records;
  EXPECT_EQ(outcome_of(host.finish(tree.get("key-0"))), "INTEGRITY");
}

// Until then, that head is as good as another node's.
TEST_F(TreeTest, RefusesTheHeadOfAFailedCommitOnceAnotherHasTakenItsPlace) {
  const Model before = host.records;
  host.writes_left = 0;
  host.applies_failed_writes = true;
  EXPECT_EQ(commit({{"key", "first"}}), "UNAVAILABLE");
  const Model with_first = std::exchange(host.records, before);
  host.writes_left = 1;
  EXPECT_EQ(commit({{"key", "second"}}), "ok");
  host.records = with_first;
  EXPECT_EQ(outcome_of(host.finish(tree.refresh())), "INTEGRITY");
}

TEST_F(TreeTest, KeepsOnlyTheNodesThatItUsedLast) {
  Tree::Changes changes;
  for (int i = 1000; i < 4000; ++i) changes[std::to_string(i)] = Bytes(4096, 'x');
  ASSERT_EQ(commit(changes), "ok");
  const auto reads_for = [&](int key) {
    host.read_count = 0;
    EXPECT_TRUE(host.finish(tree.get(std::to_string(key)))->has_value());
    return host.read_count;
  };
  reads_for(1000);
  for (int key = 1100; key < 4000; key += 5) {
    reads_for(key);
    ASSERT_EQ(reads_for(1000), 0U);
  }
  EXPECT_EQ(reads_for(1100), 1U);
}

}  // namespace
}  // namespace tfaas
