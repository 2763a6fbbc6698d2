#include "enclave/jwt/verifier.h"

#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <deque>

#include "enclave/storage/memory_host.h"

namespace tfaas::jwt {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

// An issuer's server, which says nothing while it has no `reply`.
struct Issuer : Network {
  struct Reply : Exchange {
    std::optional<engine::Event> take_event() override { return std::exchange(event, std::nullopt); }
    void on_no_room() override {}
    [[nodiscard]] bool is_done() const override { return false; }
    void on_input_wanted(size_t) override {}
    void on_input_too_large() override {}
    void write(engine::Effect&) override {}
    std::optional<engine::Event> event;
  };
  struct Way : Egress {
    std::shared_ptr<Exchange> new_fetch() override { return reply; }
    void expire(Time) override {}
    [[nodiscard]] std::optional<Time> next_expiry() const override { return std::nullopt; }
    std::shared_ptr<Reply> reply = std::make_shared<Reply>();
  };

  std::unique_ptr<Egress> open_egress(FunctionRef) override {
    ++fetch_count;
    auto way = std::make_unique<Way>();
    if (reply) way->reply->event = {.kind = engine::EventKind::kResponse, .number = 1, .text = "200\n", .data = *reply};
    return way;
  }

  void serve(const std::string& kid) { reply = R"({"keys":[{"kty":"RSA","kid":")" + kid + R"("}]})"; }

  std::optional<std::string> reply;
  int fetch_count = 0;
};

class JwtTest : public testing::Test {
 protected:
  // How many keys there are for the id, or the failure's code.
  std::string find(const std::string& kid) {
    const KeySets::Candidates found = sets.find(function, {.algorithm = "RS256", .key_id = kid}, now);
    sets.advance(now);
    if (!found.await_ready()) sets.advance(now = sets.next_alarm());
    auto keys = found.await_resume();
    return keys ? std::to_string(keys->size()) : outcome_of(keys);
  }

  Issuer issuer;
  KeySets sets{issuer};
  Function function{.id = "ann/f"};
  Time now{seconds(kReleaseUnixS)};
};

TEST_F(JwtTest, FetchesForAnUnknownKeyOnlyAfterAPause) {
  issuer.serve("a");
  EXPECT_EQ(find("a"), "1");
  EXPECT_EQ(find("b"), "0");
  issuer.serve("b");
  now += seconds(29);
  EXPECT_EQ(find("b"), "0");
  now += seconds(1);
  EXPECT_EQ(find("b"), "1");
  EXPECT_EQ(issuer.fetch_count, 3);
}

TEST_F(JwtTest, DropsAKeyThatItsIssuerHasWithdrawn) {
  issuer.serve("a");
  EXPECT_EQ(find("a"), "1");
  issuer.serve("b");
  now += minutes(9);
  EXPECT_EQ(find("a"), "1");
  now += minutes(1);
  EXPECT_EQ(find("a"), "0");
}

TEST_F(JwtTest, UsesOldKeysForAnHourWhileTheirIssuerIsSilent) {
  issuer.serve("a");
  EXPECT_EQ(find("a"), "1");
  issuer.reply.reset();
  now += minutes(59);
  EXPECT_EQ(find("a"), "1");
  EXPECT_EQ(find("a"), "1");
  EXPECT_EQ(issuer.fetch_count, 2);
  now += minutes(1);
  EXPECT_EQ(find("a"), "UNAVAILABLE");
}

TEST_F(JwtTest, AFloodOfForgeriesGetsOneSignatureCheckForEachTurnAndHoldsUpNoOtherProvider) {
  std::deque<Task<Ok>> turns;
  Clock clock;
  Verifier verifier(sets, clock, [&] { return turns.emplace_back(); });
  proto::JwtIssuer& rules = *function.manifest.mutable_jwt();
  rules.set_issuer("i");
  rules.add_audiences("a");
  rules.add_keys()->set_kty("RSA");
  const auto forge = [&](const std::string& id, const std::string& audience) {
    function.id = id;
    return verifier.verify(std::make_shared<const Function>(function),
                           absl::WebSafeBase64Escape(R"({"alg":"RS256"})") + "." +
                               absl::WebSafeBase64Escape(R"({"iss":"i","exp":1,"aud":")" + audience + "\"}") + ".AAAA");
  };
  EXPECT_EQ(outcome_of(forge("ann/f", "other").await_resume()), "UNAUTHORIZED");
  EXPECT_TRUE(turns.empty());
  for (int i = 0; i < 1024; ++i) ASSERT_FALSE(forge("ann/f", "a").await_ready());
  EXPECT_EQ(turns.size(), 1U);
  EXPECT_EQ(outcome_of(forge("ann/g", "a").await_resume()), "OVERLOADED");
  EXPECT_FALSE(forge("bob/f", "a").await_ready());
  EXPECT_EQ(turns.size(), 2U);
  for (; !turns.empty(); turns.pop_front()) turns.front().resolve({});
}

}  // namespace
}  // namespace tfaas::jwt
