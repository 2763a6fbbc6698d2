#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class VersionsTest : public TestRealm {
 protected:
  using Numbers = std::set<uint64_t>;

  Numbers numbers_of(const std::string& name) {
    Numbers numbers;
    auto kept = host.finish(registry->list_versions(ann.id, name));
    for (const proto::VersionSummary& version : kept->versions()) numbers.insert(version.number());
    return numbers;
  }

  // Deploys a version of 100 KiB for each letter.
  void deploy_each(const std::string& name, std::string_view letters) {
    for (const char letter : letters) ASSERT_EQ(deploy(ann, {{name, Bytes(100 * kKiB, letter)}}), "ok");
  }

  [[nodiscard]] std::vector<Bytes> records_of_code() const {
    std::vector<Bytes> names;
    for (const auto& [name, record] : host.records) {
      if (record.size() > 100 * kKiB) names.push_back(name);
    }
    return names;
  }
};

TEST_F(VersionsTest, KeepsTheTenThatServedLastAndLeavesNothingOfTheRest) {
  deploy_each("f", "abcdefghijj");
  ASSERT_EQ(roll_back("f", 1), "ok");
  deploy_each("f", "kl");
  EXPECT_EQ(numbers_of("f"), (Numbers{1, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
  EXPECT_EQ(roll_back("f", 2), "NOT_FOUND");
  EXPECT_EQ(records_of_code().size(), 10U);

  ASSERT_EQ(remove("f"), "ok");
  EXPECT_TRUE(records_of_code().empty());
  EXPECT_FALSE(*host.finish(Tree(records, Records::kRegistryPlace).get(usage_key(ann.id))));
  deploy_each("f", "a");
  EXPECT_EQ(numbers_of("f"), Numbers{1});
}

TEST_F(VersionsTest, DropsEarlierVersionsFromTheLongestHistoryBeforeItRefusesAnything) {
  admit_all(10, 650 * kKiB);
  deploy_each("quiet", "ab");
  deploy_each("busy", "abcdef");
  EXPECT_EQ(numbers_of("quiet"), (Numbers{1, 2}));
  EXPECT_EQ(numbers_of("busy"), (Numbers{3, 4, 5, 6}));
  ASSERT_EQ(set(ann, {{"A", Bytes(kMaxSecretBytes, 'x')}}), "ok");
  EXPECT_EQ(numbers_of("busy"), (Numbers{4, 5, 6}));

  EXPECT_EQ(deploy(ann, {{"big", Bytes(400 * kKiB, 'x')}}), "TOO_LARGE");
  EXPECT_EQ(numbers_of("busy"), (Numbers{4, 5, 6}));
  EXPECT_EQ(deploy(ann, {{"big", Bytes(350 * kKiB, 'x')}}), "ok");
  EXPECT_EQ(numbers_of("busy"), Numbers{6});
  EXPECT_EQ(records_of_code().size(), 3U);
}

TEST_F(VersionsTest, FindsRoomInHistoriesPastTheFirstPage) {
  std::vector<TestFunction> functions;
  for (int i = 0; i < 300; ++i) functions.push_back({"f" + std::to_string(i), "old"});
  ASSERT_EQ(deploy(ann, functions), "ok");
  for (TestFunction& function : functions) function.code = "new";
  ASSERT_EQ(deploy(ann, functions), "ok");
  admit_all(300, 1);
  ASSERT_EQ(deploy(ann, {{"f0", "."}}), "ok");
  for (const TestFunction& function : functions) EXPECT_EQ(numbers_of(function.name).size(), 1U) << function.name;
}

TEST_F(VersionsTest, RollsBackOnlyToTheCodeThatTheOwnerNames) {
  deploy_each("f", "a");
  const Bytes first = records_of_code().at(0);
  deploy_each("f", "bc");
  proto::Rollback request;
  request.set_name("f");
  request.set_number(1);
  request.set_hash(host.finish(registry->list_versions(ann.id, "f"))->versions(2).hash());
  EXPECT_EQ(outcome_of(host.finish(registry->roll_back(ann.id, request))), "NOT_FOUND");
  request.set_number(2);
  EXPECT_EQ(outcome_of(host.finish(registry->roll_back(bob.id, request))), "NOT_FOUND");

  for (const Bytes& other : records_of_code()) {
    if (other == first) continue;
    host.records[first] = host.records[other];
    EXPECT_EQ(roll_back("f", 1), "INTEGRITY");
  }
  EXPECT_EQ(code_of("f").front(), 'c');
}

TEST_F(VersionsTest, ChecksARollbackAsItChecksADeploy) {
  restart({.is_for_development = true});
  ASSERT_EQ(set(ann, {{"A", "a"}}), "ok");
  ASSERT_EQ(deploy(ann, {{"f", "demanding", proto::TENANCY_DEDICATED}}), "ok");
  ASSERT_EQ(deploy(ann, {{.name = "f", .code = "secretive", .secrets = {"A"}}}), "ok");
  ASSERT_EQ(deploy(ann, {{"f", "plain"}}), "ok");
  ASSERT_TRUE(host.finish(registry->remove_secret(ann.id, "A")));
  restart();
  EXPECT_EQ(roll_back("f", 1), deploy(ann, {{"f", "demanding", proto::TENANCY_DEDICATED}}));
  EXPECT_EQ(roll_back("f", 2), "BAD_INPUT");
  ASSERT_EQ(set(ann, {{"A", "a"}}), "ok");
  registry->admit({});
  EXPECT_EQ(roll_back("f", 2), "UNAUTHORIZED");
  EXPECT_EQ(code_of("f"), "plain");
  restart();
  EXPECT_EQ(roll_back("f", 2), "ok");
  EXPECT_EQ(code_of("f"), "secretive");
}

}  // namespace
}  // namespace tfaas
