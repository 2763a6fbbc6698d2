#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class SecretsTest : public TestRealm {
 protected:
  std::string deploy_reader(std::vector<std::string> names) {
    return deploy(ann, {{.name = "reader", .secrets = std::move(names)}});
  }

  FunctionRef reader() { return *host.finish(start_find("reader")); }
};

TEST_F(SecretsTest, GivesAFunctionOnlyItsProvidersSecretsThatItNames) {
  ASSERT_EQ(set(bob, {{"A", "Bob's"}}), "ok");
  EXPECT_EQ(deploy_reader({"A"}), "BAD_INPUT");
  ASSERT_EQ(set(ann, {{"A", "Ann's"}, {"B", "unnamed"}, {"EMPTY", ""}}), "ok");
  ASSERT_EQ(deploy_reader({"A", "EMPTY"}), "ok");
  restart();
  EXPECT_EQ(reader()->secrets, (Secrets{{"A", "Ann's"}, {"EMPTY", ""}}));

  ASSERT_TRUE(host.finish(registry->remove_secret(ann.id, "A")));
  EXPECT_TRUE(reader()->lacks_secrets());
}

TEST_F(SecretsTest, RefusesNamesAndValuesThatOnlyAForgedClientSends) {
  const auto before = host.records;
  for (const std::string& name : {std::string(), std::string("1A"), std::string("a/b"), std::string(129, 'a')}) {
    EXPECT_EQ(set(ann, {{"A", "a"}, {name, "value"}}), "BAD_INPUT");
  }
  EXPECT_EQ(set(ann, {{"A", "a"}, {"B", Bytes(kMaxSecretBytes + 1, 'x')}}), "TOO_LARGE");
  EXPECT_EQ(host.records, before);

  Secrets many;
  for (int i = 1000; i <= 1000 + kMaxSecretsPerFunction; ++i) many["S" + std::to_string(i)] = "";
  ASSERT_EQ(set(ann, many), "ok");
  std::vector<std::string> names;
  for (const auto& secret : many) names.push_back(secret.first);
  EXPECT_EQ(deploy_reader(names), "BAD_INPUT");
  EXPECT_EQ(deploy_reader({"S1001", "S1000"}), "BAD_INPUT");
  EXPECT_EQ(deploy_reader({"S1000", "S1000"}), "BAD_INPUT");
  names.pop_back();
  EXPECT_EQ(deploy_reader(names), "ok");
}

TEST_F(SecretsTest, UnloadsOnlyTheFunctionsThatReadAChangedSecret) {
  ASSERT_EQ(set(ann, {{"A", "old"}}), "ok");
  ASSERT_EQ(deploy_reader({"A"}), "ok");
  const FunctionRef old = reader();
  ASSERT_EQ(set(ann, {{"B", "new"}}), "ok");
  ASSERT_EQ(set(bob, {{"A", "new"}}), "ok");
  EXPECT_TRUE(registry->is_loaded(old));
  ASSERT_EQ(set(ann, {{"A", "new"}}), "ok");
  EXPECT_EQ(unloaded.size(), 1U);
  EXPECT_EQ(reader()->secrets.at("A"), "new");
}

TEST_F(SecretsTest, DoesNotKeepAValueWhoseReadTheHostHeldBackPastAChange) {
  ASSERT_EQ(set(ann, {{"A", "old"}}), "ok");
  ASSERT_EQ(deploy_reader({"A"}), "ok");
  const auto finding = start_find("reader");
  const std::vector<proto::StoreReply> held = host.hold_replies();
  ASSERT_EQ(set(ann, {{"A", "new"}}), "ok");
  for (const proto::StoreReply& reply : held) host.store.on_reply(reply);
  const FunctionRef old = *host.finish(finding);
  EXPECT_EQ(old->secrets.at("A"), "old");
  EXPECT_EQ(reader()->secrets.at("A"), "new");
}

TEST_F(SecretsTest, HidesAValueFromTheHostAndNoticesWhenItIsSwappedForAnEarlierOne) {
  ASSERT_EQ(set(ann, {{"THE_NAME", "the old value"}}), "ok");
  ASSERT_EQ(deploy_reader({"THE_NAME"}), "ok");
  const auto old_records = host.records;
  ASSERT_EQ(set(ann, {{"THE_NAME", "the new value"}}), "ok");
  const auto records_now = host.records;
  size_t noticed_count = 0;
  for (const auto& [name, record] : records_now) {
    EXPECT_EQ((name + record).find("value"), Bytes::npos);
    EXPECT_EQ((name + record).find("THE_NAME"), Bytes::npos);
    if (name == Records::kRegistryPlace) continue;
    for (const auto& old : old_records) {
      host.records = records_now;
      host.records[name] = old.second;
      restart();
      auto function = host.finish(start_find("reader"));
      EXPECT_EQ(function ? (*function)->secrets.at("THE_NAME") : outcome_of(function),
                function ? "the new value" : "INTEGRITY");
      noticed_count += function ? 0 : 1;
    }
  }
  EXPECT_GT(noticed_count, 0U);
}

TEST_F(SecretsTest, CountsSecretsInTheQuotaEvenWhenTheyAreEmpty) {
  admit_all(1, 1000);
  EXPECT_EQ(set(ann, {{"A", ""}, {"B", ""}, {"C", ""}, {"D", ""}}), "TOO_LARGE");
  for (int i = 0; i < 3; ++i) EXPECT_EQ(set(ann, {{"A", Bytes(600, 'x')}}), "ok");
  EXPECT_EQ(set(ann, {{"B", ""}}), "TOO_LARGE");
  ASSERT_TRUE(host.finish(registry->remove_secret(ann.id, "A")));
  EXPECT_EQ(set(ann, {{"B", Bytes(600, 'x')}}), "ok");
  registry->admit({});
  EXPECT_EQ(set(ann, {{"B", ""}}), "UNAUTHORIZED");
  EXPECT_TRUE(host.finish(registry->remove_secret(ann.id, "B")));
}

}  // namespace
}  // namespace tfaas
