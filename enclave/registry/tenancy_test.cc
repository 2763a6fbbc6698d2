#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class TenancyTest : public TestRealm {
 protected:
  // Of deploying Ann's "f" as shared, provider and dedicated.
  std::string outcomes_in(const RealmTenancy& realm) {
    restart(realm);
    std::string outcomes;
    for (const proto::Tenancy tenancy : {proto::TENANCY_SHARED, proto::TENANCY_PROVIDER, proto::TENANCY_DEDICATED}) {
      outcomes += (outcomes.empty() ? "" : " ") + deploy(ann, {{"f", "code", tenancy}});
    }
    return outcomes;
  }
};

TEST_F(TenancyTest, TakesAFunctionOnlyInARealmAsNarrowAsItDemands) {
  EXPECT_EQ(outcomes_in({""}), "ok BAD_INPUT BAD_INPUT");
  EXPECT_EQ(outcomes_in({ann.id}), "ok ok BAD_INPUT");
  EXPECT_EQ(outcomes_in({ann.id + "/f"}), "ok ok ok");
}

TEST_F(TenancyTest, RefusesStrangersWhomTheOperatorAdmits) {
  for (const bool is_for_development : {false, true}) {
    for (const std::string& tenants : {bob.id, bob.id + "/f", ann.id + "/f2"}) {
      EXPECT_EQ(outcomes_in({tenants, is_for_development}), "UNAUTHORIZED UNAUTHORIZED UNAUTHORIZED") << tenants;
    }
  }
  restart({bob.id});
  EXPECT_EQ(outcome_of(registry->may_deploy(ann.id)), "UNAUTHORIZED");
}

TEST_F(TenancyTest, IsWaivedOnlyInADevelopmentRealmForAnyone) {
  EXPECT_EQ(outcomes_in({"", true}), "ok ok ok");
  EXPECT_EQ(outcomes_in({ann.id, true}), "ok ok BAD_INPUT");
}

TEST_F(TenancyTest, IsCheckedAgainAtLoad) {
  EXPECT_EQ(outcomes_in({"", true}), "ok ok ok");
  EXPECT_EQ(code_of("f"), "code");
  restart({""});
  EXPECT_EQ(code_of("f"), "BAD_INPUT");
  restart({bob.id});
  EXPECT_EQ(code_of("f"), "UNAUTHORIZED");
}

TEST_F(TenancyTest, RefusesOneThatItDoesNotKnow) {
  restart({"", true});
  EXPECT_EQ(deploy(ann, {{"f", "code", static_cast<proto::Tenancy>(3)}}), "BAD_INPUT");
}

}  // namespace
}  // namespace tfaas
