#include "enclave/channel/doorkeeper.h"
#include "enclave/registry/entries.h"
#include "enclave/registry/move.h"
#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class AccessTest : public TestRealm {
 protected:
  AccessTest() { EXPECT_EQ(deploy(ann, {{"f"}}), "ok"); }

  Result<proto::Token> create_token(uint64_t lifetime_ms = 0) {
    proto::CreateToken request;
    request.set_function_name("f");
    request.set_lifetime_ms(lifetime_ms);
    return host.finish(registry->create_token(ann.id, request));
  }

  [[nodiscard]] proto::KeyGrant grant_of(const TestProvider& granter, const TestProvider& holder,
                                         const std::string& label, bool is_deploy_only = false) const {
    proto::KeyGrant grant;
    grant.set_public_key(holder.key.public_key());
    grant.set_label(label);
    grant.set_is_deploy_only(is_deploy_only);
    grant.set_granter_key(granter.key.public_key());
    grant.set_signature(granter.key.sign(crypto::transcript(
        {"tfaas/1 key grant", "realm", ann.id, grant.public_key(), label, is_deploy_only ? "deploy-only" : "full"})));
    return grant;
  }

  KeyRef key_of(const TestProvider& holder) {
    return *host.finish(registry->find_key(ann.id, holder.key.public_key()));
  }

  std::string add(const TestProvider& granter, const proto::KeyGrant& grant) {
    return outcome_of(host.finish(registry->create_key(key_of(granter), grant)));
  }

  uint64_t used_bytes() {
    Tree tree(records, Records::kRegistryPlace);
    return host.finish(read_value<proto::ProviderUsage>(&tree, usage_key(ann.id)))->size_bytes();
  }

  std::string id = ann.id + "/f";
  MemoryHost next;
  Records next_records{next.store, "next secret", 2};

  std::string move() {
    next.records.clear();
    next.source_records = host.records;
    Records source(next.store, "master secret", 1, Shelf::kSource);
    return outcome_of(next.finish(move_registry(&source, &next_records, "realm")));
  }
};

TEST_F(AccessTest, StoresOnlyTheHashOfAToken) {
  const proto::Token token = *create_token();
  Tree tree(records, Records::kRegistryPlace);
  const Bytes stored = host.finish(tree.get(token_key(ann.id + "/" + token.id())))->value();
  EXPECT_NE(stored.find(crypto::sha256(token.token())), Bytes::npos);
  EXPECT_EQ(stored.find(token.token()), Bytes::npos);
}

TEST_F(AccessTest, AKnownTokenOnALoadedFunctionNeverWaits) {
  const proto::Token token = *create_token();
  Doorkeeper doorkeeper(*registry, nullptr);
  auto pass = host.finish(doorkeeper.check(id, "", token.token()));
  ASSERT_TRUE(pass);
  EXPECT_EQ(doorkeeper.recall(id, "", token.token()).value().caller.value().id, token.id());
  EXPECT_FALSE(doorkeeper.recall(id, "", token.token() + "0"));
  ASSERT_TRUE(host.finish(registry->revoke_token(ann.id, token.id())));
  EXPECT_FALSE(doorkeeper.recall(id, "", token.token()));
}

TEST_F(AccessTest, TokensAndKeysCountInTheQuotaAndCanAlwaysBeRevoked) {
  const uint64_t bare_bytes = used_bytes();
  const proto::Token token = *create_token();
  ASSERT_TRUE(create_token());
  EXPECT_GT(used_bytes(), bare_bytes);
  admit_all(1, bare_bytes);
  EXPECT_EQ(outcome_of(create_token()), "TOO_LARGE");
  EXPECT_EQ(add(ann, grant_of(ann, bob, "bob")), "TOO_LARGE");
  registry->admit({});
  EXPECT_TRUE(host.finish(registry->revoke_token(ann.id, token.id())));
  ASSERT_EQ(remove("f"), "ok");
  EXPECT_EQ(used_bytes(), 0U);
}

TEST_F(AccessTest, AFunctionWithTooManyTokensMakesRoomOnlyFromExpiredOnes) {
  Tree tree(records, Records::kRegistryPlace);
  Tree::Changes changes;
  for (int i = 1000; i < 2000; ++i) {
    proto::TokenEntry entry;
    entry.mutable_summary()->set_id("f." + std::to_string(i));
    if (i == 1999) entry.mutable_summary()->set_expires_at_ms(1);
    changes[token_key(ann.id + "/" + entry.summary().id())] = entry.SerializeAsString();
  }
  ASSERT_TRUE(host.finish(tree.commit(std::move(changes), Records::Batch(records))));
  restart();
  EXPECT_TRUE(create_token());
  EXPECT_EQ(outcome_of(create_token()), "TOO_LARGE");
}

TEST_F(AccessTest, AKeyThatIsRevokedWhileItsRequestWaitsChangesNoKeys) {
  ASSERT_EQ(add(ann, grant_of(ann, bob, "bob")), "ok");
  const KeyRef thief = key_of(ann);
  const auto revoking = registry->revoke_key(key_of(bob), "first");
  const auto creating = registry->create_key(thief, grant_of(ann, TestProvider(), "back-door"));
  EXPECT_EQ(outcome_of(host.finish(revoking)), "ok");
  EXPECT_EQ(outcome_of(host.finish(creating)), "UNAUTHORIZED");
}

TEST_F(AccessTest, AChainLeadsFromTheFirstKeyThroughFullKeysAlone) {
  const TestProvider signer;
  const auto leads = [&](const std::vector<proto::KeyGrant>& grants, const std::string& realm = "realm") {
    return is_key_of(ann.id, signer.key.public_key(), {grants.begin(), grants.end()}, realm);
  };
  const proto::KeyGrant last = grant_of(bob, signer, "ci", true);
  EXPECT_TRUE(leads({grant_of(ann, bob, "bob"), last}));
  EXPECT_FALSE(leads({grant_of(ann, bob, "bob"), last}, "another realm"));
  EXPECT_FALSE(leads({grant_of(ann, bob, "bob", true), last}));
  EXPECT_FALSE(leads({grant_of(ann, bob, "bob")}));
  EXPECT_FALSE(leads({last}));
}

TEST_F(AccessTest, AnUpgradeKeepsTokensKeysAndRevocationsAndRefusesAForgedKey) {
  const proto::Token token = *create_token();
  ASSERT_EQ(add(ann, grant_of(ann, bob, "bob")), "ok");
  ASSERT_TRUE(host.finish(registry->revoke_key(key_of(bob), "first")));
  ASSERT_EQ(move(), "ok");
  Registry moved(next_records, clock, Registry::Settings{"realm", {}, "checkpoint key", [](const FunctionRef&) {}});
  EXPECT_TRUE(next.finish(moved.check_token(id, token.token())));
  EXPECT_TRUE(next.finish(moved.find_key(ann.id, bob.key.public_key())));
  EXPECT_EQ(outcome_of(next.finish(moved.find_key(ann.id, ann.key.public_key()))), "UNAUTHORIZED");

  // As one who has broken into the old runtime.
  proto::KeyList list = *host.finish(registry->list_keys(key_of(bob)));
  const TestProvider eve;
  *list.add_keys()->mutable_grant() = grant_of(eve, eve, "eve");
  Records::Batch batch(records);
  proto::KeysEntry entry;
  *entry.mutable_keys() = batch.add_blob(list.SerializeAsString());
  Tree tree(records, Records::kRegistryPlace);
  ASSERT_TRUE(host.finish(tree.commit({{keys_key(ann.id), entry.SerializeAsString()}}, std::move(batch))));
  EXPECT_EQ(move(), "INTEGRITY");
}

}  // namespace
}  // namespace tfaas
