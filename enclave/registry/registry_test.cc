#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

using RegistryTest = TestRealm;

Bytes long_code() { return Bytes(8 * kMiB, 'x'); }

TEST_F(RegistryTest, KeepsAFunctionLoadedOnlyWhileItIsInUse) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  FunctionRef function = *host.finish(start_find("f"));
  const std::string id = function->id;
  EXPECT_EQ(registry->find_loaded(ann.id, id), function);
  EXPECT_EQ(registry->find_loaded(bob.id, id), nullptr);
  const std::weak_ptr<const Function> watched = std::exchange(function, nullptr);
  EXPECT_TRUE(watched.expired());
  EXPECT_EQ(registry->find_loaded(ann.id, id), nullptr);
  EXPECT_EQ(code_of("f"), "code");
}

TEST_F(RegistryTest, UnloadsAVersionInUseWhenItIsReplaced) {
  ASSERT_EQ(deploy(ann, {{"f", "old"}}), "ok");
  const FunctionRef old = *host.finish(start_find("f"));
  ASSERT_EQ(deploy(ann, {{"f", "new"}}), "ok");
  EXPECT_EQ(unloaded, std::vector<Bytes>{"old"});
  EXPECT_FALSE(registry->is_loaded(old));
  EXPECT_EQ(code_of("f"), "new");
}

TEST_F(RegistryTest, LoadsOnceForManyFirstCallsAndNeverForAStranger) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  host.read_count = 0;
  EXPECT_EQ(outcome_of(host.finish(registry->find(bob.id, ann.id + "/f"))), "UNAUTHORIZED");
  EXPECT_EQ(host.read_count, 0U);

  std::vector<Task<Result<FunctionRef>>> finds;
  finds.reserve(100);
  for (int i = 0; i < 100; ++i) finds.push_back(start_find("f"));
  EXPECT_EQ(outcome_of(host.finish(registry->find(bob.id, ann.id + "/f"))), "UNAUTHORIZED");
  std::set<FunctionRef> found;
  for (const auto& find : finds) found.insert(*host.finish(find));
  EXPECT_EQ(found.size(), 1U);
  EXPECT_EQ(host.read_count, 2U);  // Its manifest, and its code.
}

TEST_F(RegistryTest, LoadsAShortFunctionBeforeALongOneThatCameFirst) {
  ASSERT_EQ(deploy(ann, {{"long", long_code()}, {"short"}}), "ok");
  const auto slow = start_find("long");
  EXPECT_EQ(code_of("short"), "code");
  EXPECT_FALSE(slow.await_ready());
  EXPECT_TRUE((*host.finish(slow))->code == long_code());
}

TEST_F(RegistryTest, LoadsAFunctionWhileALongDeployIsBeingChecked) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  const Bytes code(kMiB, 'x');
  const auto deploying = start_deploy(bob, {{"a", code}, {"b", code}, {"c", code}, {"d", code}});
  EXPECT_EQ(code_of("f"), "code");
  EXPECT_FALSE(deploying.await_ready());
  EXPECT_TRUE(host.finish(deploying));
}

TEST_F(RegistryTest, MakesAFirstCallWaitForFewOfManyQueuedDeploys) {
  ASSERT_EQ(deploy(ann, {{"f"}}), "ok");
  std::vector<Task<Result<>>> deploys;
  deploys.reserve(10);
  for (int i = 0; i < 10; ++i) deploys.push_back(start_deploy(bob, {{"g"}}));
  EXPECT_EQ(code_of("f"), "code");
  EXPECT_FALSE(deploys[1].await_ready());
  EXPECT_TRUE(host.finish(deploys.back()));
}

TEST_F(RegistryTest, BoundsTheBytesOfDeploysThatWait) {
  const std::vector<TestFunction> functions{{"f", Bytes(kMaxBundleBytes, 'x')}};
  std::vector<Task<Result<>>> deploys;
  deploys.reserve(4);
  for (int i = 0; i < 4; ++i) deploys.push_back(start_deploy(bob, functions));
  EXPECT_EQ(deploy(bob, functions), "OVERLOADED");
  EXPECT_EQ(deploy(ann, {{"f"}}), "ok");
  EXPECT_EQ(deploy(bob, functions), "ok");
}

TEST_F(RegistryTest, GivesTheOldOrTheNewVersionWheneverADeployCutsIntoALoad) {
  const Bytes old_code(3 * kMiB, 'x');
  const Bytes new_code(100 * kKiB, 'y');
  // With no room to keep the old version, the deploy removes its records.
  admit_all(1, old_code.size() + 64 * kKiB);
  std::set<size_t> sizes;
  for (int steps = 0; steps < 8; ++steps) {
    ASSERT_EQ(deploy(ann, {{"f", old_code}}), "ok");
    const auto finding = start_find("f");
    for (int i = 0; i < steps; ++i) host.step();
    ASSERT_EQ(deploy(ann, {{"f", new_code}}), "ok");
    auto found = host.finish(finding);
    ASSERT_EQ(outcome_of(found), "ok") << steps;
    sizes.insert((*found)->code.size());
    EXPECT_TRUE(code_of("f") == new_code);
  }
  EXPECT_EQ(sizes, (std::set<size_t>{new_code.size(), old_code.size()}));
}

TEST_F(RegistryTest, DoesNotKeepAVersionWhoseReadsTheHostHeldBackPastADeploy) {
  ASSERT_EQ(deploy(ann, {{"f", "old"}}), "ok");
  const auto finding = start_find("f");
  const std::vector<proto::StoreReply> held = host.hold_replies();
  ASSERT_EQ(deploy(ann, {{"f", "new"}}), "ok");
  for (const proto::StoreReply& reply : held) host.store.on_reply(reply);
  const FunctionRef old = *host.finish(finding);
  EXPECT_EQ(old->code, "old");
  EXPECT_EQ(code_of("f"), "new");
}

TEST_F(RegistryTest, StopsCommitsOnceEarlierOperationsAreDone) {
  ASSERT_EQ(deploy(ann, {{"long", long_code()}}), "ok");
  const auto loading = start_find("long");
  const auto deploying = start_deploy(ann, {{"early", long_code()}, {"f"}});
  const auto stopping = registry->stop_commits();
  EXPECT_TRUE(host.finish(start_deploy(ann, {{"late"}})).failure().is_misdirected);
  EXPECT_TRUE(host.finish(registry->remove(ann.id, "long")).failure().is_misdirected);

  host.finish(stopping);
  EXPECT_FALSE(host.step());
  EXPECT_TRUE(host.finish(loading));
  EXPECT_TRUE(host.finish(deploying));
  EXPECT_EQ(code_of("f"), "code");
  EXPECT_EQ(code_of("late"), "NOT_FOUND");
  EXPECT_TRUE(registry->stop_commits().await_ready());
}

}  // namespace
}  // namespace tfaas
