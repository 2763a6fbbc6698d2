#include "enclave/registry/move.h"

#include "enclave/registry/checkpoint.h"
#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

// The fixture's realm is in epoch 1, and `next` is the host of epoch 2.
class MoveTest : public TestRealm {
 protected:
  std::string move(const std::string& realm = "realm") {
    next.records.clear();
    next.source_records = host.records;
    Records source(next.store, "master secret", 1, Shelf::kSource);
    const Result<> outcome = next.finish(move_registry(&source, &next_records, realm));
    refusal = outcome ? "" : outcome.failure().message;
    restart_next();
    return outcome_of(outcome);
  }

  void restart_next() {
    moved = std::make_unique<Registry>(next_records, clock,
                                       Registry::Settings{"realm", {}, "checkpoint key", [](const FunctionRef&) {}});
  }

  std::string moved_code_of(const std::string& name) {
    auto function = next.finish(moved->find(ann.id, ann.id + "/" + name));
    return function ? (*function)->code : outcome_of(function);
  }

  // As one who has broken into the old runtime.
  void forge_head(uint64_t sequence, const proto::Checkpoint& in_history) {
    proto::TreeNode history;
    proto::TreeEntry& entry = *history.add_entries();
    append_u32_be(*entry.mutable_key(), in_history.sequence() >> 32U);
    append_u32_be(*entry.mutable_key(), in_history.sequence());
    entry.set_value(in_history.head_sha256());
    Records::Batch batch(records);
    proto::TreeHead head;
    head.set_sequence(sequence);
    head.set_history_root(batch.add(history.SerializeAsString()));
    batch.put(Records::kRegistryPlace, head.SerializeAsString());
    EXPECT_TRUE(host.finish(records.commit(std::move(batch))));
  }

  MemoryHost next;
  Records next_records{next.store, "next secret", 2};
  std::unique_ptr<Registry> moved;
  std::string refusal;
};

TEST_F(MoveTest, KeepsEveryFunctionAndEveryCheckpoint) {
  std::vector<TestFunction> functions{{"big", Bytes(5 * kMiB, 'b')}};
  for (int i = 0; i < 600; ++i) functions.push_back({"f" + std::to_string(i), std::to_string(i)});
  ASSERT_EQ(deploy(ann, functions), "ok");
  const proto::Checkpoint first = *registry->checkpoint();
  ASSERT_EQ(remove("f0"), "ok");
  ASSERT_EQ(move(), "ok");

  for (const TestFunction& function : functions) {
    EXPECT_TRUE(moved_code_of(function.name) == (function.name == "f0" ? "NOT_FOUND" : function.code)) << function.name;
  }
  EXPECT_EQ(outcome_of(next.finish(moved->check(first))), "ok");
  EXPECT_EQ(outcome_of(next.finish(moved->check(*registry->checkpoint()))), "ok");
  EXPECT_EQ(outcome_of(host.finish(registry->check(*moved->checkpoint()))), "INTEGRITY");
}

TEST_F(MoveTest, TakesADomainsKeysAlongAndRefusesAKindOfEntryThatItDoesNotKnow) {
  Tree tree(records, Records::kRegistryPlace);
  Records::Batch batch(records);
  proto::DomainEntry entry;
  *entry.mutable_keys() = batch.add_blob("keys");
  ASSERT_TRUE(host.finish(tree.commit({{"domain/ann/a.example", entry.SerializeAsString()}}, std::move(batch))));
  ASSERT_EQ(move(), "ok");
  Tree next_tree(next_records, Records::kRegistryPlace);
  ASSERT_TRUE(entry.ParseFromString(next.finish(next_tree.get("domain/ann/a.example"))->value_or("")));
  EXPECT_EQ(*next.finish(next_records.read_blob(entry.keys())), "keys");

  ASSERT_TRUE(host.finish(tree.commit({{"novelty/1", "value"}}, Records::Batch(records))));
  EXPECT_EQ(move(), "BAD_INPUT");
}

TEST_F(MoveTest, KeepsSecretsAndEarlierVersions) {
  ASSERT_EQ(set(ann, {{"A", "a"}, {"B", "b"}}), "ok");
  ASSERT_EQ(deploy(ann, {{.name = "f", .code = "first", .secrets = {"A"}}}), "ok");
  ASSERT_EQ(deploy(ann, {{.name = "f", .code = "second", .secrets = {"B"}}}), "ok");
  const proto::VersionList before = *host.finish(registry->list_versions(ann.id, "f"));
  ASSERT_EQ(move(), "ok");
  EXPECT_EQ(next.finish(moved->list_versions(ann.id, "f"))->SerializeAsString(), before.SerializeAsString());
  EXPECT_EQ((*next.finish(moved->find(ann.id, ann.id + "/f")))->secrets, (Secrets{{"B", "b"}}));

  proto::Admission admission;
  admission.mutable_others()->set_max_bytes(kMiB);
  moved->admit(admission);
  proto::Rollback request;
  request.set_name("f");
  request.set_number(1);
  request.set_hash(before.versions(1).hash());
  ASSERT_EQ(outcome_of(next.finish(moved->roll_back(ann.id, request))), "ok");
  EXPECT_EQ(moved_code_of("f"), "first");
  EXPECT_EQ((*next.finish(moved->find(ann.id, ann.id + "/f")))->secrets, (Secrets{{"A", "a"}}));
}

TEST_F(MoveTest, LeavesNothingThatTheOldKeysCanReadOrWrite) {
  ASSERT_EQ(deploy(ann, {{"f", "old"}}), "ok");
  ASSERT_EQ(move(), "ok");
  for (const auto& [name, value] : next.records) EXPECT_EQ(host.records.contains(name), name == "registry");

  const auto old_store = std::exchange(host.records, next.records);
  restart();
  EXPECT_EQ(code_of("f"), "INTEGRITY");
  for (const auto& [name, value] : old_store) next.records[name] = value;
  restart_next();
  EXPECT_EQ(moved_code_of("f"), "INTEGRITY");
}

TEST_F(MoveTest, CannotBeRunAgainOverAForgedStoreToPassForTheNewEpochsHistory) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  ASSERT_EQ(move(), "ok");
  ASSERT_EQ(moved_code_of("f"), "code");
  const proto::Checkpoint seen = *moved->checkpoint();
  forge_head(seen.sequence() + 1, seen);
  EXPECT_EQ(move(), "INTEGRITY");
  forge_head(1, seen);
  EXPECT_EQ(move(), "INTEGRITY");
}

TEST_F(MoveTest, WritesNoHeadIfAnyRecordIsLostOrAFunctionIsNotItsProviders) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  EXPECT_EQ(move("another realm"), "INTEGRITY");
  const auto whole = host.records;
  for (const auto& lost : whole) {
    host.records = whole;
    host.records.erase(lost.first);
    EXPECT_EQ(move(), "INTEGRITY");
    EXPECT_FALSE(next.records.contains("registry"));
  }
}

TEST_F(MoveTest, SaysWhoseStateIsLostButNotItsNameAndPassesOnceTheOwnerHasActed) {
  for (const bool deletes : {false, true}) {
    ASSERT_EQ(deploy(ann, {{"first"}, {"private-name"}, {"third"}}), "ok");
    ASSERT_TRUE(host.finish(registry->open_own_state(ann.id, "private-name")));
    while (host.step()) continue;
    // Only a state's records have a partition in front of their names.
    ASSERT_GT(std::erase_if(host.records, [](const auto& record) { return record.first.size() == 36; }), 0U);
    EXPECT_EQ(move(), "INTEGRITY");
    EXPECT_NE(refusal.find("state of function 2 in the `tfaas list` of the provider " + ann.id), Bytes::npos)
        << refusal;
    EXPECT_EQ(refusal.find("private-name"), Bytes::npos);

    const auto acting = deletes ? registry->remove(ann.id, "private-name") : registry->states().accept_rollback(ann.id);
    do {
      registry->states().advance();
    } while (host.step());
    EXPECT_EQ(outcome_of(host.finish(acting)), "ok");
    EXPECT_EQ(move(), "ok");
  }
}

TEST_F(MoveTest, SaysWhoseCodeIsLost) {
  ASSERT_EQ(deploy(ann, {{"first"}, {"private-name", Bytes(100 * kKiB, 'x')}}), "ok");
  ASSERT_EQ(std::erase_if(host.records, [](const auto& record) { return record.second.size() > 100 * kKiB; }), 1U);
  EXPECT_EQ(move(), "INTEGRITY");
  EXPECT_NE(refusal.find("function 2 in the `tfaas list` of the provider " + ann.id), Bytes::npos) << refusal;
  EXPECT_EQ(refusal.find("private-name"), Bytes::npos);
}

}  // namespace
}  // namespace tfaas
