#include "enclave/identity/handover.h"

#include <gtest/gtest.h>

#include "enclave/dcap/floor.h"
#include "enclave/dcap/verifier.h"
#include "enclave/identity/realm.h"
#include "enclave/identity/test_node.h"
#include "enclave/storage/memory_host.h"

namespace tfaas {
namespace {

template <typename T>
testing::AssertionResult is_refused(const Result<T>& result, std::string_view cause) {
  if (result) return testing::AssertionFailure() << "it was not refused";
  if (result.failure().message.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it was refused for another cause: " << result.failure().message;
}

// The realm is on runtime 'a'.
class HandoverTest : public testing::Test {
 protected:
  proto::RealmSecrets found(const proto::Start& start) {
    MemoryHost host;
    const RealmSeal seal(giver, giver.measurement);
    return *host.finish(open_realm(&start, &seal, &host.store));
  }

  [[nodiscard]] proto::Applicant terms(const std::vector<proto::Approval>& approvals = {}) const {
    proto::Applicant terms;
    *terms.mutable_council() = realm.council();
    terms.mutable_approvals()->Assign(approvals.begin(), approvals.end());
    return terms;
  }

  [[nodiscard]] Step step(char from, char to) const { return {realm.id(), runtime_named(from), runtime_named(to)}; }

  Result<Granted> give(ByteView application) {
    return give_realm(giver, Attester(giver, realm, "v8"), realm, application, clock.now());
  }

  Result<proto::RealmSecrets> hand_over(const Platform& receiver, const proto::Applicant& terms) {
    const Applicant applicant(receiver, terms);
    auto granted = give(applicant.application());
    if (!granted) return granted.failure();
    return applicant.accept(granted->grant, clock.now());
  }

  // What a giver on this platform sends if it applies no rule at all.
  static Bytes forge_grant(const Platform& forger, const proto::RealmSecrets& claimed, ByteView application,
                           const proto::RealmSecrets& sent) {
    proto::Application parsed;
    proto::Applicant applicant;
    EXPECT_TRUE(parsed.ParseFromString(application) && applicant.ParseFromString(parsed.applicant()));
    const Attester attester(forger, claimed, "v8");
    const Bytes nonce = crypto::sha256(parsed.applicant());
    const Bytes info =
        crypto::transcript({"tfaas/1 handover", nonce, crypto::sha256(attester.claims().SerializeAsString())});
    const auto [key, ciphertext] =
        crypto::hpke_seal(applicant.node_key(), info, sent.SerializeAsString()).value_or(crypto::HpkeMessage{});
    proto::Grant grant;
    grant.set_encapsulated_key(key);
    grant.set_ciphertext(ciphertext);
    *grant.mutable_evidence() = attester.evidence_for(nonce, crypto::transcript({"tfaas/1 grant", key, ciphertext}));
    return grant.SerializeAsString();
  }

  Result<proto::RealmSecrets> take_from(const Platform& forger, const Platform& receiver,
                                        const proto::Applicant& terms) {
    const Applicant applicant(receiver, terms);
    return applicant.accept(forge_grant(forger, realm, applicant.application(), realm), clock.now());
  }

  // The giver sends nothing to such a receiver, and the receiver takes nothing from a giver that would.
  void expect_both_refuse(const Platform& receiver, const proto::Applicant& terms, std::string_view cause) {
    EXPECT_TRUE(is_refused(give(Applicant(receiver, terms).application()), cause));
    EXPECT_TRUE(is_refused(take_from(giver, receiver, terms), cause));
  }

  // An honest enclave neither gives to one on this platform, nor takes from it.
  void expect_shunned(const Platform& platform, std::string_view cause) {
    EXPECT_TRUE(is_refused(give(Applicant(platform, terms()).application()), cause));
    EXPECT_TRUE(is_refused(take_from(platform, giver, terms()), cause));
  }

  Clock clock;
  TestRoot root;
  TestCouncil council;
  TestPlatform giver{root, 'a'};
  TestPlatform peer{root, 'a', "second CPU"};
  TestPlatform successor{root, 'b'};
  proto::RealmSecrets realm = found(council.start());
};

TEST_F(HandoverTest, GivesTheSameRuntimeTheSameEpochAndShowsTheCarrierNothing) {
  const Applicant applicant(peer, terms());
  auto granted = give(applicant.application());
  ASSERT_TRUE(granted) << granted.failure().message;
  EXPECT_EQ(granted->grant.find(realm.master_secret()), Bytes::npos);
  auto joined = applicant.accept(granted->grant, clock.now());
  ASSERT_TRUE(joined) << joined.failure().message;
  EXPECT_EQ(joined->master_secret(), realm.master_secret());
  EXPECT_EQ(joined->epoch(), 1U);
  // Or the refusals below would show nothing.
  EXPECT_TRUE(take_from(giver, peer, terms()));
}

TEST_F(HandoverTest, CountsOnlyAnotherCpuInTheSameEpochAsAPeer) {
  EXPECT_TRUE(hand_over(peer, terms())->has_peer());
  EXPECT_TRUE(give(Applicant(peer, terms()).application())->is_for_peer);
  EXPECT_FALSE(hand_over(giver, terms())->has_peer());
  EXPECT_FALSE(give(Applicant(giver, terms()).application())->is_for_peer);
  realm.set_has_peer(true);
  EXPECT_FALSE(hand_over(successor, terms(council.approve(step('a', 'b'))))->has_peer());
}

TEST_F(HandoverTest, RefusesAnUnapprovedRuntime) { expect_both_refuse(successor, terms(), "and has that of 0"); }

TEST_F(HandoverTest, RefusesAnotherEngineEvenIfTheCouncilApproves) {
  proto::Applicant lean = terms(council.approve(step('a', 'b')));
  ASSERT_TRUE(hand_over(successor, lean));
  lean.set_engine("lean");
  expect_both_refuse(successor, lean, "two engines never share a realm");

  const auto give_from_lean = [&](const proto::Applicant& terms) {
    const Bytes application = Applicant(successor, terms).application();
    return give_realm(giver, Attester(giver, realm, "lean"), realm, application, clock.now());
  };
  EXPECT_TRUE(give_from_lean(lean));
  for (const char* engine : {"v8", ""}) {
    lean.set_engine(engine);
    EXPECT_TRUE(is_refused(give_from_lean(lean), "two engines never share a realm"));
  }
}

TEST_F(HandoverTest, RefusesADebugEnclave) {
  peer.is_debug = true;
  expect_shunned(peer, "debug enclave");
}

TEST_F(HandoverTest, RefusesAPlatformThatIsNotUpToDate) {
  for (const char* status : {"OutOfDate", "ConfigurationNeeded", "SWHardeningNeeded", "OutOfDateConfigurationNeeded"}) {
    peer.judge({.tcb_status = status});
    expect_shunned(peer, status);
  }
  peer.judge({.qe_status = "OutOfDate"});
  expect_shunned(peer, "OutOfDate");
  peer.judge({.is_pck_revoked = true});
  expect_shunned(peer, "revoked");
}

TEST_F(HandoverTest, RefusesAGoodVerdictFromBeforeItsFloor) {
  peer.judge({.evaluation_data_number = dcap::kMinEvaluationDataNumber - 1});
  expect_shunned(peer, "takes none before");
}

TEST_F(HandoverTest, RefusesAnotherRootOfTrust) { expect_shunned(TestPlatform(TestRoot(), 'a'), "root"); }

// No test can sign as Intel. So one side pins Intel's root, and then the test's root stands for Intel's.
TEST_F(HandoverTest, LetsNothingPassBetweenHardwareAndEmulation) {
  giver.trusted_root = dcap::kIntelRoot;
  expect_shunned(peer, "root");

  giver.trusted_root.reset();
  TestPlatform emulated(TestRoot(), 'a');
  emulated.trusted_root = giver.root_of_trust();
  expect_shunned(emulated, "root");
}

TEST_F(HandoverTest, RefusesAnotherCouncilOrOtherTenantsThanTheReceiverWasTold) {
  proto::Applicant told = terms();
  told.mutable_council()->set_threshold(3);
  expect_both_refuse(peer, told, "council is not the one");
  told = terms();
  told.mutable_council()->set_keys(0, crypto::SigningKey::generate().public_key());
  expect_both_refuse(peer, told, "council is not the one");
  told.clear_council();
  expect_both_refuse(peer, told, "council is not the one");
  told = terms();
  told.set_tenants(std::string(32, 'a'));
  expect_both_refuse(peer, told, "tenants are not the ones");
}

TEST_F(HandoverTest, NeedsTheThresholdOfDifferentMembersForExactlyThisStep) {
  const auto& [ann, bob, eve] = council.members;
  const proto::Approval first = approval_by(ann, step('a', 'b'));
  const Step in_other_realm{std::string(32, '0'), runtime_named('a'), runtime_named('b')};
  const auto relabelled = [&](const Step& signed_step) {
    proto::Approval approval = approval_by(bob, step('a', 'b'));
    approval.set_signature(approval_by(bob, signed_step).signature());
    return approval;
  };
  expect_both_refuse(successor, terms({first}), "and has that of 1");
  for (const proto::Approval& second :
       {first, approval_by(ann, step('a', 'b')), approval_by(crypto::SigningKey::generate(), step('a', 'b')),
        approval_by(bob, step('a', 'c')), approval_by(bob, step('c', 'b')), approval_by(bob, step('b', 'a')),
        approval_by(bob, in_other_realm), relabelled(step('a', 'c')), relabelled(step('c', 'b')),
        relabelled(in_other_realm)}) {
    expect_both_refuse(successor, terms({first, second}), "and has that of 1");
  }
  EXPECT_TRUE(hand_over(successor, terms({first, first, approval_by(eve, step('a', 'b'))})));
}

TEST_F(HandoverTest, NeverUpgradesARealmWithNoCouncil) {
  realm = found({});
  expect_both_refuse(successor, terms(), "no council");
  expect_both_refuse(successor, terms(council.approve(step('a', 'b'))), "no council");
  EXPECT_TRUE(hand_over(peer, terms()));
}

TEST_F(HandoverTest, StartsAnEpochWhoseSecretNoEarlierRuntimeGets) {
  const proto::RealmSecrets earlier = realm;
  const auto approvals = council.approve(step('a', 'b'));
  realm = *hand_over(successor, terms(approvals));
  EXPECT_EQ(realm.id(), earlier.id());
  EXPECT_EQ(realm.epoch(), 2U);
  EXPECT_NE(realm.master_secret(), earlier.master_secret());
  EXPECT_EQ(realm.earlier_secrets(0), earlier.master_secret());
  EXPECT_NE(realm.ca_certificate(), earlier.ca_certificate());

  giver.measurement = runtime_named('b');
  EXPECT_EQ(Attester(giver, realm, "v8").claims().approvals_size(), 2);
  expect_both_refuse(peer, terms(), "and has that of 0");
  expect_both_refuse(peer, terms(approvals), "and has that of 0");
  expect_both_refuse(successor, terms(approvals), "already");
  EXPECT_EQ(hand_over(successor, terms())->master_secret(), realm.master_secret());
  EXPECT_EQ(hand_over(TestPlatform(root, 'c'), terms(council.approve(step('b', 'c'))))->approvals_size(), 4);
}

TEST_F(HandoverTest, RefusesARelaysKeyInAnApplication) {
  proto::Application application;
  proto::Applicant applicant;
  ASSERT_TRUE(application.ParseFromString(Applicant(peer, terms()).application()));
  ASSERT_TRUE(applicant.ParseFromString(application.applicant()));
  applicant.set_node_key(crypto::HpkeRecipient().public_key());
  application.set_applicant(applicant.SerializeAsString());
  EXPECT_TRUE(is_refused(give(application.SerializeAsString()), "does not cover"));
}

TEST_F(HandoverTest, RefusesARelaysSecretOrKeyInAGrant) {
  const Applicant applicant(peer, terms());
  proto::Grant grant;
  ASSERT_TRUE(grant.ParseFromString(give(applicant.application())->grant));
  proto::RealmSecrets known = realm;
  known.set_master_secret(Bytes(32, 'k'));
  proto::Grant forged;
  ASSERT_TRUE(
      forged.ParseFromString(forge_grant(TestPlatform(TestRoot(), 'a'), realm, applicant.application(), known)));

  proto::Grant with_own_key = forged;
  with_own_key.mutable_evidence()->set_quote(grant.evidence().quote());
  *with_own_key.mutable_evidence()->mutable_collateral() = grant.evidence().collateral();
  EXPECT_TRUE(is_refused(applicant.accept(with_own_key.SerializeAsString(), clock.now()), "does not cover"));
  *forged.mutable_evidence() = grant.evidence();
  EXPECT_TRUE(is_refused(applicant.accept(forged.SerializeAsString(), clock.now()), "did not make this grant"));
  EXPECT_TRUE(is_refused(Applicant(peer, terms()).accept(grant.SerializeAsString(), clock.now()), "did not make"));
}

TEST_F(HandoverTest, TakesNeitherAnotherCouncilNorALaterEpochFromABrokenRuntime) {
  const Applicant applicant(successor, terms(council.approve(step('a', 'b'))));
  const auto take = [&](const proto::RealmSecrets& claimed, const proto::RealmSecrets& sent) {
    return applicant.accept(forge_grant(giver, claimed, applicant.application(), sent), clock.now());
  };
  proto::RealmSecrets forged = realm;
  forged.mutable_council()->set_threshold(1);
  EXPECT_EQ(take(realm, forged)->council().threshold(), 2U);

  forged = realm;
  forged.add_tls_names("a,DNS:bank.example");
  EXPECT_TRUE(is_refused(take(realm, forged), "authority is malformed"));

  forged = realm;
  forged.set_epoch(2);
  forged.add_earlier_secrets(Bytes(32, 'k'));
  EXPECT_TRUE(is_refused(take(realm, forged), "secrets are malformed"));
  EXPECT_TRUE(is_refused(take(forged, forged), "do not lead to its epoch"));
  for (const proto::Approval& approval : council.approve(step('a', 'b'))) *forged.add_approvals() = approval;
  EXPECT_TRUE(is_refused(take(forged, forged), "do not lead to its epoch"));
}

TEST_F(HandoverTest, RefusesAnyPartOfAMessage) {
  const Applicant applicant(peer, terms());
  const Bytes application = applicant.application();
  const Bytes grant = give(application)->grant;
  for (size_t eighths = 0; eighths < 8; ++eighths) {
    EXPECT_FALSE(give(application.substr(0, application.size() * eighths / 8)));
    EXPECT_FALSE(applicant.accept(grant.substr(0, grant.size() * eighths / 8), clock.now()));
  }
}

TEST(CouncilTest, RefusesRepeatedKeysNonKeysAndThresholdsThatCannotWork) {
  const proto::Start start = TestCouncil().start();
  auto keys = start.council_keys();
  EXPECT_TRUE(is_refused(make_council(keys, 0), "threshold"));
  EXPECT_TRUE(is_refused(make_council(keys, 4), "threshold"));
  EXPECT_TRUE(is_refused(make_council({}, 1), "threshold"));
  keys.SwapElements(0, 2);
  EXPECT_TRUE(is_same_council(*make_council(keys, 3), *make_council(start.council_keys(), 3)));
  keys[0] = keys[1];
  EXPECT_TRUE(is_refused(make_council(keys, 2), "each key once"));
  keys[0].back() ^= 1;
  EXPECT_TRUE(is_refused(make_council(keys, 2), "public keys"));
}

}  // namespace
}  // namespace tfaas
