#include "enclave/platform/emulated_quote.h"

#include <gtest/gtest.h>
#include <openssl/err.h>

#include "enclave/dcap/verifier.h"
#include "enclave/platform/platform.h"

namespace tfaas {
namespace {

constexpr int64_t kQuotedAtS = kReleaseUnixS + 1000;

EmulatedQuoter make_quoter(ByteView seed) { return {seed, make_development_root(seed)}; }

class EmulatedQuote : public testing::Test {
 protected:
  Result<dcap::VerifiedQuote> verify(const EmulatedJudgement& judgement, int64_t now_s = kQuotedAtS) {
    return dcap::verify_quote(quoter_.quote(enclave_), quoter_.collateral(judgement), quoter_.root(), now_s);
  }
  static std::string cause_of(const Result<dcap::VerifiedQuote>& result) {
    return result ? "accepted" : result.failure().message;
  }

  EmulatedQuoter quoter_ = make_quoter(Bytes(32, 's'));
  EmulatedEnclave enclave_{.measurement = Bytes(32, 'm'), .report_data = Bytes(64, 'd')};
};

TEST_F(EmulatedQuote, VerifiesUnderItsOwnRootForAsLongAsAnEnclaveCanRun) {
  for (const int64_t now_s : {kReleaseUnixS, crypto::kNeverExpiresS}) {
    Result<dcap::VerifiedQuote> verified = verify({}, now_s);
    ASSERT_EQ(cause_of(verified), "accepted");
    EXPECT_EQ(verified->report.mrenclave, enclave_.measurement);
    EXPECT_EQ(verified->report.report_data, enclave_.report_data);
  }
  EXPECT_EQ(ERR_peek_error(), 0U);
}

TEST_F(EmulatedQuote, PassesNeitherForHardwareNorForAnotherFolder) {
  const auto under = [&](std::string_view root) {
    return cause_of(dcap::verify_quote(quoter_.quote(enclave_), quoter_.collateral(), root, kQuotedAtS));
  };
  EXPECT_EQ(under(dcap::kIntelRoot), "the quote is not under Intel's root");
  EXPECT_EQ(under(make_quoter(Bytes(32, 'o')).root()), "the quote is not under this development root");
}

TEST_F(EmulatedQuote, CarriesTheJudgementThatItIsGiven) {
  Result<dcap::VerifiedQuote> verified = verify({.tcb_status = "ConfigurationNeeded",
                                                 .qe_status = "OutOfDate",
                                                 .advisory_ids = {"A", "B"},
                                                 .tcb_date_s = 86'400,
                                                 .evaluation_data_number = 7});
  ASSERT_EQ(cause_of(verified), "accepted");
  EXPECT_EQ(verified->tcb.status, "OutOfDateConfigurationNeeded");
  EXPECT_EQ(verified->tcb.advisory_ids, (std::vector<std::string>{"A", "B"}));
  EXPECT_EQ(verified->tcb.date_s, 86'400);
  EXPECT_EQ(verified->tcb.evaluation_data_number, 7U);
}

TEST_F(EmulatedQuote, CanPlayEachHostileParty) {
  EXPECT_EQ(cause_of(verify({.is_pck_revoked = true})), "the PCK certificate is revoked");
  EXPECT_EQ(cause_of(verify({.tcb_status = "Revoked"})), "the platform's TCB status is Revoked");
  EXPECT_EQ(cause_of(verify({.expires_s = kReleaseUnixS + 1})), "the root CA CRL expired on 2026-12-01T00:00:01Z");
  EXPECT_EQ(cause_of(verify({.issued_s = kReleaseUnixS + 86'400})),
            "the root CA CRL is not valid until 2026-12-02T00:00:00Z");
  enclave_.is_debug = true;
  EXPECT_EQ(cause_of(verify({})), "the quote is from a debug enclave, which its operator can read");
}

// Like hardware, it has no collateral of its own.
class FetchingPlatform : public Platform {
 public:
  explicit FetchingPlatform(const EmulatedQuoter& quoter) : quoter_(quoter) {}
  [[nodiscard]] std::string_view mode() const override { return "test"; }
  [[nodiscard]] bool is_for_development() const override { return true; }
  [[nodiscard]] const Sealer& sealer() const override { return sealer_; }
  [[nodiscard]] Bytes quote(ByteView data) const override { return quoter_.quote({.report_data = Bytes(data)}); }
  void confine() const override {}
  [[nodiscard]] std::string root_of_trust() const override { return quoter_.root(); }

 private:
  const EmulatedQuoter& quoter_;
  FixedSealer sealer_{"key"};
};

TEST_F(EmulatedQuote, APlatformKeepsOnlyCollateralThatVerifiesItsQuote) {
  FetchingPlatform platform(quoter_);
  const Bytes quote = platform.quote("data");
  EXPECT_FALSE(platform.collateral());
  const proto::Collateral good = quoter_.collateral();
  ASSERT_TRUE(platform.renew_collateral(quote, good, kQuotedAtS));

  const Result<> foreign = platform.renew_collateral(quote, make_quoter(Bytes(32, 'o')).collateral(), kQuotedAtS);
  ASSERT_FALSE(foreign);
  EXPECT_EQ(foreign.failure().message,
            "The collateral is refused: the root CA CRL is not signed by the root certificate.");
  EXPECT_EQ(platform.collateral()->SerializeAsString(), good.SerializeAsString());
}

}  // namespace
}  // namespace tfaas
