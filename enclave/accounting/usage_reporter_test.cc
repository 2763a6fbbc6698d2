#include "enclave/accounting/usage_reporter.h"

#include <gtest/gtest.h>

#include <deque>

#include "enclave/identity/test_node.h"

namespace tfaas {
namespace {

using namespace std::chrono_literals;

const std::string kBilledProvider(32, 'a');

class UsageReporterTest : public testing::Test, public HostLink {
 protected:
  UsageReporterTest() {
    Function billed{.id = kBilledProvider + "/billed"};
    billed.manifest.set_cpu_ms(100);
    billed.manifest.set_memory_mb(8);
    function = std::make_shared<const Function>(std::move(billed));
  }

  static proto::RealmSecrets make_realm() {
    proto::RealmSecrets secrets;
    secrets.set_master_secret("master secret");
    return secrets;
  }

  void send(const proto::EnclaveMessage& message) override { requests.push_back(message.store_request()); }
  void send_socket_bytes(uint64_t, ByteView) override {}

  void call(const std::string& tag = "") {
    Bill bill;
    bill.open(ledger, function, now);
    bill.set_tag(tag);
    bill.charge(1ms, 1000);
  }

  void pass_interval() {
    reporter.supervise(now);
    reporter.supervise(now += UsageReporter::kInterval);
  }

  // Gives the report that the enclave asked the host to keep.
  proto::UsageReport answer(proto::StoreReply reply = {}) {
    const proto::StoreRequest request = requests.at(0);
    requests.pop_front();
    reply.set_id(request.id());
    store.on_reply(std::move(reply));
    proto::SignedUsageReport signed_report;
    proto::UsageReport report;
    EXPECT_TRUE(signed_report.ParseFromString(request.keep_usage().report()));
    EXPECT_TRUE(report.ParseFromString(signed_report.report()));
    return report;
  }

  static proto::StoreReply conflict(uint64_t sequence) {
    proto::StoreReply reply;
    reply.set_value("another run's report");
    reply.set_usage_sequence(sequence);
    return reply;
  }

  std::deque<proto::StoreRequest> requests;
  FunctionRef function;
  Clock clock;
  Time now = clock.now();
  Ledger ledger;
  HostStore store{*this};
  TestPlatform platform{TestRoot(), 'r'};
  proto::RealmSecrets realm = make_realm();
  Attester attester{platform, realm, "v8"};
  UsageReporter reporter{ledger, store, clock, attester, realm};
};

TEST_F(UsageReporterTest, SleepsWhileThereIsNothingToReport) {
  EXPECT_EQ(reporter.next_alarm(), Time::max());
  call();
  EXPECT_LE(reporter.next_alarm(), now);
  pass_interval();
  answer();
  EXPECT_EQ(reporter.next_alarm(), Time::max());
}

TEST_F(UsageReporterTest, AHostThatKeepsAReportAndDeniesItGetsTheSameBatchAgain) {
  call();
  pass_interval();
  const proto::UsageReport denied = answer(conflict(1));
  const proto::UsageReport again = answer();
  EXPECT_EQ(again.sequence(), 2);
  EXPECT_EQ(again.previous_sha256(), crypto::sha256("another run's report"));
  // Which is how a verifier knows that only one of them counts.
  EXPECT_EQ(again.first_batch(), denied.first_batch());
  EXPECT_TRUE(again.has_evidence());
}

TEST_F(UsageReporterTest, NeverFollowsAReportBeforeItsOwn) {
  call();
  pass_interval();
  answer(conflict(5));
  EXPECT_EQ(answer().sequence(), 6);
  call();
  pass_interval();
  answer(conflict(2));
  EXPECT_TRUE(requests.empty());
}

TEST_F(UsageReporterTest, LosesNothingWhileTheDiskIsFull) {
  proto::StoreReply full;
  full.set_error("disk full");
  call();
  pass_interval();
  answer(full);
  call();
  pass_interval();
  const proto::UsageReport report = answer();
  EXPECT_EQ(report.first_batch(), 1);
  EXPECT_EQ(report.rows(0).calls(), 2);
}

TEST_F(UsageReporterTest, BoundsTheTagsOfABatchAndStillCountsEveryCall) {
  for (size_t i = 0; i < Ledger::kMaxTags + 50; ++i) call(std::to_string(i));
  pass_interval();
  const proto::UsageReport report = answer();
  ASSERT_EQ(report.rows_size(), Ledger::kMaxTags + 1);
  EXPECT_TRUE(report.rows(0).has_excess_tags());
  EXPECT_EQ(report.rows(0).calls(), 50);
}

TEST_F(UsageReporterTest, ReportsALongCallAsItGoesAndCountsItOnce) {
  Bill bill;
  bill.open(ledger, function, now);
  bill.charge(3ms, 1000);
  pass_interval();
  EXPECT_TRUE(requests.empty());
  now += Ledger::kPatience;
  pass_interval();
  const proto::UsageRow first = answer().rows(0);
  EXPECT_EQ(first.calls(), 1);
  EXPECT_EQ(first.resources().compute_ns(), 3'000'000);

  bill.charge(4ms, 1000);
  const Tally rest = ledger.take(now).begin()->second.begin()->second;
  EXPECT_EQ(rest.calls, 0);
  EXPECT_EQ(rest.resources.compute, 4ms);
}

TEST_F(UsageReporterTest, AStretchedClockBillsNoMoreThanTheFunctionsLimits) {
  Bill bill;
  bill.open(ledger, function, now);
  bill.charge(1h, SIZE_MAX);
  bill.charge(1h, SIZE_MAX);
  EXPECT_EQ(bill.used().compute, 100ms);
  EXPECT_EQ(bill.used().memory_byte_ms, uint64_t{100} * 8 * 1024 * 1024);
}

TEST(UsageDraftTest, NeverSpansTwoHours) {
  const UsageDraft draft{.from = Time(500'000h + 59min)};
  EXPECT_TRUE(draft.has_room_for({}, draft.from + 59s));
  EXPECT_FALSE(draft.has_room_for({}, draft.from + 60s));
}

}  // namespace
}  // namespace tfaas
