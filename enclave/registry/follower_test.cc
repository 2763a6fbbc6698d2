#include "enclave/registry/follower.h"

#include <thread>

#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

// Two nodes over one store. `registry` is the one that the helpers use, and switch_node() picks the other.
class ClusterTest : public TestRealm {
 protected:
  ClusterTest() {
    is_store_shared = true;
    restart();
    switch_node();
    restart();
  }

  void switch_node() { std::swap(registry, other); }

  void settle() {
    while (host.step()) continue;
  }

  void poll() {
    registry->supervise(clock.now() + Follower::kLookEvery);
    settle();
  }

  FunctionRef load(const std::string& name) { return *host.finish(start_find(name)); }
  FunctionRef loaded(const std::string& name) { return registry->find_loaded(ann.id, ann.id + "/" + name); }

  KeyRef key_of(const TestProvider& holder) {
    return *host.finish(registry->find_key(ann.id, holder.key.public_key()));
  }

  void grant(const TestProvider& holder, const std::string& label) {
    proto::KeyGrant grant;
    grant.set_public_key(holder.key.public_key());
    grant.set_label(label);
    grant.set_granter_key(ann.key.public_key());
    grant.set_signature(
        ann.key.sign(crypto::transcript({"tfaas/1 key grant", "realm", ann.id, grant.public_key(), label, "full"})));
    ASSERT_EQ(outcome_of(host.finish(registry->create_key(key_of(ann), grant))), "ok");
  }

  void log(const std::string& message) {
    proto::LogEntry entry;
    entry.set_message(message);
    registry->logs().add({.id = ann.id + "/f"}, entry);
  }

  Task<Result<proto::LogPage>> start_reading_log() {
    proto::ReadLogs request;
    request.set_name("f");
    return registry->read_logs(ann.id, request);
  }

  void record_call() {
    const auto function = std::make_shared<const Function>(Function{.id = ann.id + "/f"});
    const std::unique_ptr<Witness> tape = registry->recordings().new_tape(function, "request");
    engine::Event event{.kind = engine::EventKind::kCall, .id = 1};
    tape->before(event);
    tape->on_result(nullptr);
    tape->on_end();
  }

  // Or -1, unless each entry follows the one before.
  int recorded_count() {
    auto recording = host.finish(registry->read_recording(ann.id, "f"));
    if (!recording) return -1;
    Bytes last_sha256;
    for (const Bytes& bytes : recording->entries()) {
      proto::RecordingEntry entry;
      if (!entry.ParseFromString(bytes) || entry.follows_damage() || entry.previous_sha256() != last_sha256) return -1;
      last_sha256 = crypto::sha256(bytes);
    }
    return recording->entries_size();
  }

  void start_flush() {
    const Time later = clock.now() + std::chrono::minutes(2);
    registry->logs().supervise(later);
    registry->recordings().supervise(later);
  }

  std::unique_ptr<Registry> other;
};

TEST_F(ClusterTest, ChangesThatRaceAllLandAndLeaveNothingBehind) {
  std::vector<Task<Result<>>> changes;
  for (int i = 0; i < 10; ++i, switch_node()) {
    changes.push_back(start_deploy(ann, {{"f" + std::to_string(i)}}));
    changes.push_back(start_set(ann, {{"S" + std::to_string(i), "value"}}));
  }
  for (const auto& change : changes) EXPECT_EQ(outcome_of(host.finish(change)), "ok");
  EXPECT_EQ(host.finish(registry->list(ann.id, ""))->functions_size(), 10);
  EXPECT_EQ(host.finish(other->list_secrets(ann.id, ""))->secrets_size(), 10);

  changes.clear();
  for (int i = 0; i < 10; ++i, switch_node()) {
    changes.push_back(registry->remove(ann.id, "f" + std::to_string(i)));
    changes.push_back(registry->remove_secret(ann.id, "S" + std::to_string(i)));
  }
  for (const auto& change : changes) EXPECT_EQ(outcome_of(host.finish(change)), "ok");
  // The head, and the node that holds 40 earlier ones.
  EXPECT_EQ(host.records.size(), 2U);
}

TEST_F(ClusterTest, AQuotaHoldsAcrossNodes) {
  admit_all(1, SIZE_MAX);
  const auto first = start_deploy(ann, {{"a"}});
  switch_node();
  admit_all(1, SIZE_MAX);
  const auto second = start_deploy(ann, {{"b"}});
  EXPECT_NE(outcome_of(host.finish(first)) == "ok", outcome_of(host.finish(second)) == "ok");
}

TEST_F(ClusterTest, FindsAtOnceWhatAnotherNodeHasJustMade) {
  EXPECT_EQ(code_of("f"), "NOT_FOUND");
  switch_node();
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  const proto::Checkpoint checkpoint = *registry->checkpoint();
  switch_node();
  EXPECT_EQ(outcome_of(host.finish(registry->check(checkpoint))), "ok");
  EXPECT_EQ(code_of("f"), "code");
}

TEST_F(ClusterTest, UnloadsOnlyWhatAnotherNodeChanged) {
  ASSERT_EQ(set(ann, {{"S", "old"}}), "ok");
  ASSERT_EQ(deploy(ann, {{"same", "1"}, {"replaced", "2"}, {"deleted", "3"}}), "ok");
  ASSERT_EQ(deploy(ann, {{.name = "reader", .code = "4", .secrets = {"S"}}}), "ok");
  const std::vector held{load("same"), load("replaced"), load("deleted"), load("reader")};
  switch_node();
  ASSERT_EQ(deploy(ann, {{"replaced", "new"}}), "ok");
  ASSERT_EQ(remove("deleted"), "ok");
  ASSERT_EQ(set(ann, {{"S", "new"}}), "ok");
  switch_node();
  poll();
  std::ranges::sort(unloaded);
  EXPECT_EQ(unloaded, (std::vector<Bytes>{"2", "3", "4"}));
  EXPECT_TRUE(registry->is_loaded(held[0]));
  EXPECT_EQ(load("reader")->secrets.at("S"), "new");
}

TEST_F(ClusterTest, ForgetsATokenAndAKeyThatAnotherNodeRevoked) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  grant(bob, "laptop");
  proto::CreateToken request;
  request.set_function_name("f");
  const proto::Token token = *host.finish(registry->create_token(ann.id, request));
  switch_node();
  const KeyRef kept = key_of(ann);
  const KeyRef stolen = key_of(bob);
  ASSERT_TRUE(host.finish(registry->check_token(ann.id + "/f", token.token())));
  switch_node();
  ASSERT_TRUE(host.finish(registry->revoke_token(ann.id, token.id())));
  ASSERT_TRUE(host.finish(registry->revoke_key(key_of(ann), "laptop")));
  switch_node();
  poll();
  EXPECT_FALSE(registry->recall_token(ann.id + "/f", token.token()));
  EXPECT_TRUE(stolen->is_revoked);
  EXPECT_FALSE(kept->is_revoked);
}

TEST_F(ClusterTest, MakesAChangeOnceHoweverTheHostDeniesIt) {
  enum class Lie : uint8_t { kOldHead, kDamagedHead, kDamagedFiles };
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  proto::CreateToken request;
  request.set_function_name("f");
  int token_count = 0;
  for (const Lie lie : {Lie::kOldHead, Lie::kDamagedHead, Lie::kDamagedFiles}) {
    for (const int lie_count : {1, 2, 3}) {
      const auto earlier = host.records;
      std::optional<int> lies_left;
      host.meddle = [&](const proto::StoreRequest& asked, proto::StoreReply& reply) {
        if (asked.has_commit() && !lies_left) {
          lies_left = lie == Lie::kDamagedFiles ? 0 : lie_count;
          reply.set_is_conflict(true);
          reply.set_is_damaged(lie == Lie::kDamagedFiles);
          if (reply.is_damaged()) reply.set_error("malformed");
        } else if (lies_left > 0 && asked.has_get() && earlier.contains(asked.get())) {
          const bool is_head = asked.get() == Records::kRegistryPlace;
          reply.set_value(is_head && lie == Lie::kDamagedHead ? "junk" : earlier.at(asked.get()));
          if (is_head) --*lies_left;
        }
      };
      auto token = host.finish(registry->create_token(ann.id, request));
      host.meddle = nullptr;
      EXPECT_TRUE(token || token.failure().may_have_run);
      EXPECT_EQ(host.finish(registry->list_tokens(ann.id, {}))->tokens_size(), ++token_count);
    }
  }
}

TEST_F(ClusterTest, AReadThatAnotherNodeOvertakesAtAnyStepStillSucceeds) {
  for (int step_count = 0; step_count < 12; ++step_count) {
    ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
    const auto deploying = start_deploy(ann, {{"f"}});
    for (int i = 0; i < step_count / 2; ++i) host.step();
    const auto finding = other->find(ann.id, ann.id + "/f");
    EXPECT_EQ(outcome_of(host.finish(finding)), "ok");
    EXPECT_EQ(outcome_of(host.finish(deploying)), "ok");
  }
}

TEST_F(ClusterTest, ThoseWhoWaitTogetherShareOneLook) {
  EXPECT_EQ(code_of("f"), "NOT_FOUND");
  host.read_count = 0;
  for (int i = 0; i < 100; ++i) std::ignore = start_find("f");
  settle();
  EXPECT_EQ(host.read_count, 2U);
}

TEST_F(ClusterTest, ANodeThatIsCutOffServesNothingFromMemoryUntilItHasCaughtUp) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  const FunctionRef held = load("f");
  host.fails_reads = true;
  std::this_thread::sleep_for(Follower::kTrustedFor);
  poll();
  EXPECT_EQ(loaded("f"), nullptr);
  EXPECT_TRUE(host.finish(start_find("f")).failure().is_misdirected);
  host.fails_reads = false;
  EXPECT_EQ(load("f"), held);
}

TEST_F(ClusterTest, RefusesAStoreThatWasRolledBack) {
  ASSERT_EQ(deploy(ann, {{"f", "old"}}), "ok");
  const auto earlier = host.records;
  ASSERT_EQ(deploy(ann, {{"f", "new"}}), "ok");
  switch_node();
  EXPECT_EQ(code_of("f"), "new");
  host.records = earlier;
  EXPECT_EQ(code_of("f"), "INTEGRITY");
}

TEST_F(ClusterTest, ARunThatRetiresStillMakesAStateWhichItsSuccessorFinds) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  host.finish(registry->stop_commits());
  auto made = host.finish(registry->open_own_state(ann.id, "f"));
  ASSERT_EQ(outcome_of(made), "ok");
  EXPECT_EQ((*host.finish(other->open_own_state(ann.id, "f")))->id, (*made)->id);
  settle();
}

TEST_F(ClusterTest, ARunThatRetiresFromAStoreOfItsOwnMakesNoStateAndLeavesNoHead) {
  is_store_shared = false;
  restart();
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  host.finish(registry->stop_commits());
  const auto before = host.records;
  EXPECT_EQ(outcome_of(host.finish(registry->open_own_state(ann.id, "f"))), "UNAVAILABLE");
  EXPECT_TRUE(host.records == before);
}

TEST_F(ClusterTest, LogsOfTwoNodesLoseNothingAndReadWhole) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  for (int round = 1; round <= 8; ++round) {
    for (int node = 0; node < 2; ++node, switch_node()) {
      log("line");
      start_flush();
    }
    settle();
    log("line");
    start_flush();
    for (int i = 0; i < round; ++i) host.step();
    switch_node();
    auto page = host.finish(start_reading_log());
    EXPECT_EQ(page->entries_size(), page->end());
    settle();
    EXPECT_EQ(host.finish(start_reading_log())->entries_size(), 3 * round);
  }
}

TEST_F(ClusterTest, JournalsRepeatNothingThoughAnotherNodeWroteAfterALostReply) {
  ASSERT_EQ(deploy(ann, {{.name = "f", .records = true}}), "ok");
  host.applies_failed_writes = true;
  for (const size_t writes_left : {SIZE_MAX, SIZE_MAX, size_t{0}, SIZE_MAX}) {
    host.writes_left = writes_left;
    log("line");
    record_call();
    start_flush();
    settle();
    switch_node();
  }
  EXPECT_EQ(host.finish(start_reading_log())->entries_size(), 4);
  EXPECT_EQ(recorded_count(), 4);
}

TEST_F(ClusterTest, ALogGoesWithItsFunctionWhicheverNodeHeldEntries) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  log("late");
  switch_node();
  ASSERT_EQ(remove("f"), "ok");
  switch_node();
  start_flush();
  settle();
  EXPECT_EQ(outcome_of(host.finish(start_reading_log())), "NOT_FOUND");
}

TEST_F(ClusterTest, RecordingsOfTwoNodesMakeOneChain) {
  ASSERT_EQ(deploy(ann, {{.name = "f", .records = true}}), "ok");
  for (int round = 1; round <= 4; ++round, switch_node()) {
    for (int node = 0; node < 2; ++node, switch_node()) {
      record_call();
      start_flush();
    }
    settle();
    EXPECT_EQ(recorded_count(), 2 * round);
  }
}

TEST_F(ClusterTest, AnAnchorDoesNotOutliveItsFunction) {
  ASSERT_EQ(deploy(ann, {{.name = "f", .records = true}}), "ok");
  for (int i = 0; i < 2; ++i) {
    record_call();
    registry->recordings().supervise(clock.now() + std::chrono::seconds(2));
    settle();
  }
  switch_node();
  ASSERT_EQ(remove("f"), "ok");
  ASSERT_EQ(deploy(ann, {{.name = "f", .records = true}}), "ok");
  switch_node();
  start_flush();
  settle();
  EXPECT_EQ(recorded_count(), 0);
}

}  // namespace
}  // namespace tfaas
