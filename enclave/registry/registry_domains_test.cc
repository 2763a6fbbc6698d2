#include <openssl/pem.h>

#include "enclave/domains/credentials.h"
#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

class DomainsTest : public TestRealm {
 protected:
  DomainsTest() {
    EXPECT_EQ(deploy(ann, {{"site"}}), "ok");
    grant_to(ann);
  }

  void grant_to(const TestProvider& provider, uint64_t max_bytes = SIZE_MAX) {
    proto::Admission admission;
    admission.mutable_others()->set_max_functions(1);
    admission.mutable_others()->set_max_bytes(max_bytes);
    (*admission.mutable_domains())[name] = provider.id;
    registry->admit(admission);
  }

  // Has the enclave make a key.
  std::string add() {
    proto::AddDomain request;
    request.set_hostname(name);
    request.set_function_name("site");
    auto domain = host.finish(registry->add_domain(ann.id, request));
    if (domain) certificate_request = domain->certificate_request();
    return outcome_of(domain);
  }

  // And installs a certificate for it.
  void serve() {
    ASSERT_EQ(add(), "ok");
    const crypto::Owned<BIO, BIO_free> text(BIO_new_mem_buf(certificate_request.c_str(), -1));
    const crypto::Owned<X509_REQ, X509_REQ_free> parsed(PEM_read_bio_X509_REQ(text.get(), nullptr, nullptr, nullptr));
    const crypto::Certificate certificate = crypto::issue_certificate({name, ann.key, 0}, nullptr, ann.key);
    X509_set_pubkey(certificate.get(), X509_REQ_get0_pubkey(parsed.get()));
    X509_sign(certificate.get(), crypto::pkey_of(ann.key), EVP_sha256());
    proto::AddDomain request;
    request.set_hostname(name);
    request.set_function_name("site");
    request.set_chain(crypto::to_pem(certificate));
    ASSERT_EQ(outcome_of(host.finish(registry->add_domain(ann.id, request))), "ok");
  }

  std::string served_by(const Task<Result<SiteRef>>& finding) {
    auto site = host.finish(finding);
    return !site ? outcome_of(site) : *site ? (*site)->function_id : "nobody";
  }

  std::string name = "app.example";
  std::string certificate_request;
};

TEST_F(DomainsTest, ReadsASiteOnceAndNothingForANameThatIsNobodys) {
  serve();
  restart();
  grant_to(ann);
  const size_t reads_before = host.read_count;
  EXPECT_EQ(served_by(registry->find_site("other.example")), "nobody");
  EXPECT_EQ(host.read_count, reads_before);
  EXPECT_EQ(served_by(registry->find_site(name)), ann.id + "/site");
  EXPECT_TRUE(registry->find_site(name).await_ready());
}

TEST_F(DomainsTest, GivesNoSiteWhoseNameChangedHandsWhileItWasRead) {
  serve();
  const auto finding = registry->find_site(name);
  ASSERT_FALSE(finding.await_ready());
  grant_to(bob);
  EXPECT_EQ(served_by(finding), "nobody");
}

TEST_F(DomainsTest, NoticesKeysThatTheHostDropped) {
  serve();
  host.records.clear();
  EXPECT_EQ(served_by(registry->find_site(name)), "INTEGRITY");
  EXPECT_EQ(add(), "INTEGRITY");
}

TEST_F(DomainsTest, CountsKeysAgainstTheQuotaAndLeavesNoneAfterADelete) {
  uint64_t max_bytes = 0;
  for (grant_to(ann, max_bytes); add() == "TOO_LARGE";) grant_to(ann, max_bytes += 50);
  EXPECT_GT(max_bytes, 0);
  const size_t records_with_keys = host.records.size();
  EXPECT_EQ(add(), "ok");
  EXPECT_EQ(host.records.size(), records_with_keys);

  const std::string first = std::exchange(name, "next.example");
  grant_to(ann, max_bytes);
  EXPECT_EQ(add(), "TOO_LARGE");
  EXPECT_EQ(outcome_of(host.finish(registry->remove_domain(ann.id, first))), "ok");
  EXPECT_EQ(host.records.size(), records_with_keys - 1);
  EXPECT_EQ(add(), "ok");
}

TEST_F(DomainsTest, TakesNoGrantOfWhatIsNotAHostName) {
  for (const char* bad :
       {"", ".", "a.example.", "A.example", "*.example", "a.example,DNS:b", "10.0.0.1", "0x7f", "::1"}) {
    name = bad;
    grant_to(ann);
    EXPECT_EQ(add(), "BAD_INPUT") << bad;
    EXPECT_TRUE(registry->grants().is_empty()) << bad;
  }
}

TEST(SiteCacheTest, ForgetsTheSiteThatWasUsedLongestAgo) {
  SiteCache cache;
  for (size_t i = 0; i <= SiteCache::kMaxSites; ++i) {
    cache.add(std::to_string(i), nullptr, "");
    EXPECT_TRUE(cache.find("0").has_value());
  }
  EXPECT_FALSE(cache.find("1").has_value());
  EXPECT_TRUE(cache.find("2").has_value());
}

}  // namespace
}  // namespace tfaas
