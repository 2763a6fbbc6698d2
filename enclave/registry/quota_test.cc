#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

using QuotaTest = TestRealm;

TEST_F(QuotaTest, AdmitsOnlyThoseWhomTheOperatorNamesAndNeverTheDenied) {
  proto::Quota quota;
  quota.set_max_functions(1);
  quota.set_max_bytes(kMiB);
  proto::Admission admission;
  (*admission.mutable_providers())[ann.id] = quota;
  registry->admit(admission);
  EXPECT_EQ(deploy(ann, {{"f"}}), "ok");
  EXPECT_EQ(deploy(bob, {{"f"}}), "UNAUTHORIZED");

  admission.mutable_others()->set_max_functions(2);
  admission.mutable_others()->set_max_bytes(kMiB);
  registry->admit(admission);
  EXPECT_EQ(deploy(ann, {{"g"}}), "TOO_LARGE");
  EXPECT_EQ(deploy(bob, {{"f"}, {"g"}}), "ok");

  admission.add_denied_providers(ann.id);
  registry->admit(admission);
  EXPECT_EQ(deploy(ann, {{"f"}}), "UNAUTHORIZED");
  EXPECT_EQ(remove("f"), "ok");
}

TEST_F(QuotaTest, RefusesAProviderWhoWasDeniedWhileItsDeployWaited) {
  const auto deploying = start_deploy(ann, {{"f"}});
  registry->admit({});
  EXPECT_EQ(outcome_of(host.finish(deploying)), "UNAUTHORIZED");
}

TEST_F(QuotaTest, CountsFunctionsAcrossRunsAndGivesThemBack) {
  ASSERT_EQ(deploy(ann, {{"a"}}), "ok");
  restart();
  admit_all(2, kMiB);
  const auto before = host.records;
  EXPECT_EQ(deploy(ann, {{"b"}, {"c"}}), "TOO_LARGE");
  EXPECT_EQ(host.records, before);
  EXPECT_EQ(deploy(ann, {{"a"}, {"b"}}), "ok");
  EXPECT_EQ(remove("missing"), "NOT_FOUND");
  EXPECT_EQ(deploy(ann, {{"c"}}), "TOO_LARGE");
  EXPECT_EQ(remove("a"), "ok");
  EXPECT_EQ(deploy(ann, {{"c"}}), "ok");
}

TEST_F(QuotaTest, CountsBytesAndGivesThemBack) {
  admit_all(10, 100 * kKiB);
  const Bytes code(60 * kKiB, 'x');
  for (int i = 0; i < 3; ++i) EXPECT_EQ(deploy(ann, {{"a", code}}), "ok");
  EXPECT_EQ(deploy(ann, {{"b", code}}), "TOO_LARGE");
  EXPECT_EQ(deploy(ann, {{"a"}, {"b", code}}), "ok");
  EXPECT_EQ(remove("b"), "ok");
  EXPECT_EQ(deploy(ann, {{"c", code}}), "ok");
}

TEST_F(QuotaTest, HoldsAgainstDeploysThatRace) {
  admit_all(1, kMiB);
  const auto first = start_deploy(ann, {{"a"}});
  const auto second = start_deploy(ann, {{"b"}});
  EXPECT_EQ(outcome_of(host.finish(first)), "ok");
  EXPECT_EQ(outcome_of(host.finish(second)), "TOO_LARGE");
}

TEST_F(QuotaTest, LetsAProviderOverALoweredQuotaShrinkButNotGrow) {
  ASSERT_EQ(deploy(ann, {{"a", "long code"}, {"b"}}), "ok");
  admit_all(1, 1);
  EXPECT_EQ(deploy(ann, {{"a", "shorter"}}), "ok");
  EXPECT_EQ(deploy(ann, {{"a", "long code"}}), "TOO_LARGE");
}

}  // namespace
}  // namespace tfaas
