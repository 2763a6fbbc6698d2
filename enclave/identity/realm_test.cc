#include "enclave/identity/realm.h"

#include <gtest/gtest.h>
#include <openssl/x509_vfy.h>

#include "enclave/https/server_certificate.h"
#include "enclave/identity/test_node.h"
#include "enclave/platform/fake_sgx_cpu.h"
#include "enclave/storage/memory_host.h"

namespace tfaas {
namespace {

Result<proto::RealmSecrets> open_on(const TestPlatform& platform, MemoryHost& host, proto::Start start) {
  if (host.sealed_realm) start.set_sealed_realm(*host.sealed_realm);
  const RealmSeal seal(platform, platform.measurement);
  return host.finish(open_realm(&start, &seal, &host.store));
}

Result<proto::RealmSecrets> open(MemoryHost& host, const Bytes& sealing_key = "key", const std::string& tls_name = "") {
  proto::Start start;
  if (!tls_name.empty()) start.add_tls_names(tls_name);
  return open_on(TestPlatform(TestRoot(), 'a', sealing_key), host, start);
}

int verify(const crypto::Certificate& leaf, const std::string& root_pem) {
  const crypto::Owned<X509_STORE, X509_STORE_free> store(X509_STORE_new());
  const crypto::Owned<X509_STORE_CTX, X509_STORE_CTX_free> context(X509_STORE_CTX_new());
  X509_STORE_add_cert(store.get(), crypto::from_pem(root_pem).get());
  X509_STORE_CTX_init(context.get(), store.get(), leaf.get(), nullptr);
  X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_X509_STRICT | X509_V_FLAG_NO_CHECK_TIME);
  X509_verify_cert(context.get());
  return X509_STORE_CTX_get_error(context.get());
}

TEST(RealmTest, OpensAgainOnlyWithItsSealingKey) {
  MemoryHost host;
  auto first = open(host);
  const Bytes sealed = host.sealed_realm.value_or("");
  EXPECT_EQ(sealed.find(first->master_secret()), Bytes::npos);
  EXPECT_EQ(outcome_of(open(host, "another key")), "INTEGRITY");
  EXPECT_EQ(host.sealed_realm, sealed);
  EXPECT_EQ(open(host)->master_secret(), first->master_secret());
}

TEST(RealmTest, OpensOnlyOnTheEngineThatSealedIt) {
  const TestPlatform platform(TestRoot(), 'a');
  for (const auto& [own, other] : {std::pair("v8", "lean"), std::pair("lean", "v8")}) {
    MemoryHost host;
    const proto::Start start;
    const RealmSeal seal(platform, platform.measurement, own);
    ASSERT_TRUE(host.finish(open_realm(&start, &seal, &host.store)));
    proto::SealedRealm sealed;
    ASSERT_TRUE(sealed.ParseFromString(host.sealed_realm.value_or("")));
    EXPECT_TRUE(seal.open(sealed.SerializeAsString()));
    const RealmSeal other_seal(platform, platform.measurement, other);
    EXPECT_EQ(outcome_of(other_seal.open(sealed.SerializeAsString())), "INTEGRITY");
    sealed.set_engine(std::string_view(other) == "v8" ? "" : other);
    EXPECT_EQ(outcome_of(other_seal.open(sealed.SerializeAsString())), "INTEGRITY");
  }
}

TEST(RealmTest, OfTwoFirstNodesOverOneStoreOnlyOneMakesARealm) {
  MemoryHost host;
  const TestPlatform platform(TestRoot(), 'a');
  const RealmSeal seal(platform, platform.measurement);
  const proto::Start start;
  const auto first = open_realm(&start, &seal, &host.store);
  const auto second = open_realm(&start, &seal, &host.store);
  auto realm = host.finish(first);
  ASSERT_TRUE(realm);
  EXPECT_EQ(outcome_of(host.finish(second)), "BAD_INPUT");
  EXPECT_EQ(outcome_of(host.finish(check_store_is_of(&*realm, &host.store))), "ok");
}

TEST(RealmTest, WithACouncilOpensOnlyOnTheRuntimeThatSealedIt) {
  const TestRoot root;
  MemoryHost host;
  proto::Start start = TestCouncil().start();
  start.set_council_threshold(4);
  EXPECT_EQ(outcome_of(open_on(TestPlatform(root, 'a'), host, start)), "BAD_INPUT");
  ASSERT_TRUE(open_on(TestPlatform(root, 'a'), host, TestCouncil().start()));
  EXPECT_EQ(open_on(TestPlatform(root, 'a'), host, {})->council().threshold(), 2U);
  EXPECT_EQ(outcome_of(open_on(TestPlatform(root, 'b'), host, {})), "INTEGRITY");
  proto::SealedRealm relabelled;
  ASSERT_TRUE(relabelled.ParseFromString(host.sealed_realm.value_or("")));
  relabelled.clear_measurement();
  host.sealed_realm = relabelled.SerializeAsString();
  EXPECT_EQ(outcome_of(open_on(TestPlatform(root, 'b'), host, {})), "INTEGRITY");

  MemoryHost developers;
  ASSERT_TRUE(open_on(TestPlatform(root, 'a'), developers, {}));
  EXPECT_TRUE(open_on(TestPlatform(root, 'b'), developers, {}));
}

TEST(RealmTest, OpensAfterAMicrocodeUpdateAndThenNoLongerBeforeIt) {
  struct Machine : TestPlatform {
    explicit Machine(const FakeSgxCpu& cpu) : TestPlatform(TestRoot(), 'a'), keys(cpu.sealer()) {}
    [[nodiscard]] const Sealer& sealer() const override { return keys; }
    SgxSealer keys;
  };
  FakeSgxCpu cpu;
  const Machine unpatched(cpu);
  ++cpu.report.cpu_svn[0];
  MemoryHost host;
  auto first = open_on(unpatched, host, {});
  EXPECT_EQ(open_on(Machine(cpu), host, {})->master_secret(), first->master_secret());
  EXPECT_EQ(outcome_of(open_on(unpatched, host, {})), "INTEGRITY");
  EXPECT_TRUE(open_on(Machine(cpu), host, {}));
}

TEST(RealmTest, IsNeverMadeAnewOverAStore) {
  MemoryHost host;
  ASSERT_TRUE(open(host));
  host.sealed_realm.reset();
  EXPECT_EQ(outcome_of(open(host)), "INTEGRITY");
  EXPECT_FALSE(host.sealed_realm);
}

TEST(RealmTest, DoesNotTakeAnEmptiedStoreForANewOne) {
  MemoryHost host;
  ASSERT_TRUE(open(host));
  host.records.clear();
  ASSERT_TRUE(open(host));
  EXPECT_TRUE(host.records.empty());
}

TEST(RealmTest, IsFinishedByTheNextRunAfterACrashAtAnyStep) {
  for (size_t writes = 0; writes < 3; ++writes) {
    MemoryHost host;
    host.writes_left = writes;
    EXPECT_EQ(outcome_of(open(host)), "UNAVAILABLE");
    host.writes_left = SIZE_MAX;
    EXPECT_TRUE(open(host)->has_registry());
    EXPECT_EQ(host.records.size(), 1U);
  }
}

TEST(RealmTest, RefusesANameThatItsAuthorityLacksOrThatIsNoName) {
  for (const char* name : {"a,DNS:bank.example", ".example", "*.example", "a b"}) {
    MemoryHost host;
    EXPECT_EQ(outcome_of(open(host, "key", name)), "BAD_INPUT") << name;
  }
  MemoryHost host;
  ASSERT_TRUE(open(host, "key", "first.example"));
  EXPECT_EQ(outcome_of(open(host, "key", "first.example")), "ok");
  EXPECT_EQ(outcome_of(open(host, "key", "second.example")), "BAD_INPUT");
}

TEST(RealmTest, KeepsTheTenantsThatItWasMadeFor) {
  const auto open_for = [](MemoryHost& host, const std::string& tenants) {
    proto::Start start;
    start.set_tenants(tenants);
    return open_on(TestPlatform(TestRoot(), 'a'), host, start);
  };
  const std::string provider(32, 'a');
  MemoryHost narrow;
  for (const std::string& no_id : {std::string("anyone"), provider + "/", provider + "/A", provider + "a"}) {
    EXPECT_EQ(outcome_of(open_for(narrow, no_id)), "BAD_INPUT") << no_id;
  }
  EXPECT_EQ(open_for(narrow, provider)->tenants(), provider);
  EXPECT_EQ(open_for(narrow, provider)->tenants(), provider);
  EXPECT_EQ(open_for(narrow, "")->tenants(), provider);
  EXPECT_EQ(outcome_of(open_for(narrow, provider + "/name")), "BAD_INPUT");

  MemoryHost wide;
  EXPECT_EQ(open_for(wide, "")->tenants(), "");
  EXPECT_EQ(outcome_of(open_for(wide, provider)), "BAD_INPUT");
}

TEST(RealmTest, HasAnAuthorityThatNobodyBelievesForOtherNames) {
  MemoryHost host;
  auto realm = open(host, "key", "faas.example");
  const auto key = crypto::SigningKey::generate();
  EXPECT_EQ(verify(issue_server_certificate(*realm, key, Clock().now()), realm->ca_certificate()), X509_V_OK);
  for (const char* name : {"bank.example", "10.0.0.1"}) {
    proto::RealmSecrets rogue = *realm;
    rogue.add_tls_names(name);
    EXPECT_EQ(verify(issue_server_certificate(rogue, key, Clock().now()), realm->ca_certificate()),
              X509_V_ERR_PERMITTED_VIOLATION);
  }
}

}  // namespace
}  // namespace tfaas
