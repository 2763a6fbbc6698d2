// Timeouts, draining and the bounds on callers, with a clock and sessions that do as each test says.
#include "enclave/channel/connections.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "enclave/base/limits.h"
#include "enclave/egress/plain_cipher.h"

namespace tfaas {
namespace {

using std::chrono::seconds;

class ConnectionsTest : public testing::Test, public HostLink {
 protected:
  struct Puppet : Session {
    size_t receive(ByteView plaintext) override { return plaintext.size(); }
    [[nodiscard]] Wait waits_for() const override { return wait; }
    [[nodiscard]] size_t held_bytes() const override { return held; }
    void go_away() override { told += "go away;"; }
    void refuse_requests() override { told += "refuse;"; }
    void give_up(const Failure& failure) override { told += proto::ErrorCode_Name(failure.code); }

    Wait wait = Wait::kIdle;
    size_t held = 0;
    std::string told;
  };

  void send(const proto::EnclaveMessage& message) override {
    if (message.has_closed()) closed.insert(message.closed().connection());
  }
  void send_socket_bytes(uint64_t, ByteView) override {}

  Connection* open(uint64_t id, Wait wait) {
    puppets[id] = std::make_shared<Puppet>();
    puppets[id]->wait = wait;
    Connection* connection = connections.accept(id, std::make_unique<PlainCipher>());
    if (connection != nullptr) connection->serve([this, id](Transport&) { return puppets[id]; });
    connections.advance();
    return connection;
  }

  void pass(Duration duration) {
    connections.advance();
    now += duration;
    connections.expire(now);
  }

  using Ids = std::set<uint64_t>;
  Time now{seconds(kReleaseUnixS)};
  Ids closed;
  std::map<uint64_t, std::shared_ptr<Puppet>> puppets;
  Connections connections{*this, [this] { return now; }};
};

TEST_F(ConnectionsTest, GivesAHandshakeTenSecondsHoweverMuchItSends) {
  Connection* connection = open(1, Wait::kHandshake);
  EXPECT_EQ(connections.next_alarm(), now + seconds(10));
  pass(seconds(9));
  connection->on_ciphertext(Bytes(32 * kKiB, 'x'));
  pass(seconds(0));
  EXPECT_EQ(closed, Ids{});
  pass(seconds(1));
  EXPECT_EQ(closed, Ids{1});
  EXPECT_EQ(connections.next_alarm(), Time::max());
}

TEST_F(ConnectionsTest, EndsARequestThatTricklesButNotOneThatMoves) {
  Connection* trickling = open(1, Wait::kRequest);
  Connection* moving = open(2, Wait::kRequest);
  for (int step = 0; step < 3; ++step) {
    ASSERT_EQ(closed, Ids{});
    trickling->on_ciphertext(Bytes(kKiB, 'x'));
    moving->on_ciphertext(Bytes(8 * kKiB, 'x'));
    pass(seconds(10));
  }
  EXPECT_EQ(closed, Ids{1});
  EXPECT_EQ(puppets[1]->told, "ERROR_CODE_TIMEOUT");
}

TEST_F(ConnectionsTest, EndsAReaderThatStopsEvenAfterItsSessionHasClosed) {
  for (const uint64_t id : {1, 2, 3}) open(id, Wait::kIdle)->send(Bytes(4 * boundary::kConnectionWindowBytes, 'x'));
  connections.find(2)->close();
  pass(seconds(59));
  EXPECT_EQ(closed, Ids{});
  connections.find(3)->add_credit(boundary::kCreditStepBytes);
  pass(seconds(1));
  EXPECT_EQ(closed, (Ids{1, 2}));
}

TEST_F(ConnectionsTest, LeavesACallInFlightToItsOwnDeadlineThoughItsReaderPauses) {
  open(1, Wait::kNothing)->send(Bytes(4 * boundary::kConnectionWindowBytes, 'x'));
  pass(std::chrono::hours(24));
  EXPECT_EQ(closed, Ids{});
  EXPECT_EQ(connections.next_alarm(), Time::max());
}

TEST_F(ConnectionsTest, AsksAnIdleCallerToLeaveBeforeItCloses) {
  open(1, Wait::kIdle);
  pass(seconds(74));
  EXPECT_EQ(puppets[1]->told, "");
  pass(seconds(1));
  EXPECT_EQ(puppets[1]->told, "go away;");
  EXPECT_EQ(closed, Ids{});
  pass(seconds(5));
  EXPECT_TRUE(puppets[1]->told.starts_with("go away;refuse;"));
  EXPECT_EQ(closed, Ids{1});
}

TEST_F(ConnectionsTest, CountsIdlenessFromTheLastAnswer) {
  Connection* answered = open(1, Wait::kIdle);
  Connection* babbling = open(2, Wait::kIdle);
  pass(seconds(70));
  answered->send("an answer");
  babbling->on_ciphertext("\r\n");
  pass(seconds(70));
  EXPECT_EQ(puppets[1]->told, "");
  EXPECT_EQ(puppets[2]->told, "go away;");
}

TEST_F(ConnectionsTest, NeitherCountsNorTimesOutAnOutboundConnection) {
  const auto session = std::make_shared<Puppet>();
  session->held = kMiB;
  Connection& outbound = connections.connect("example.test", 80, std::make_unique<PlainCipher>());
  outbound.dial(session);
  outbound.on_opened();
  connections.refuse_requests();
  pass(std::chrono::hours(1));
  EXPECT_EQ(connections.caller_count(), 0U);
  EXPECT_EQ(connections.largest_held_bytes(), 0U);
  EXPECT_EQ(session->told, "");
}

TEST_F(ConnectionsTest, TellsEachCallerOnceToGoAwayAndThenTakesNoNewOne) {
  open(1, Wait::kNothing);
  connections.go_away();
  open(2, Wait::kNothing);
  connections.refuse_requests();
  EXPECT_EQ(open(3, Wait::kIdle), nullptr);
  EXPECT_EQ(puppets[1]->told, "go away;refuse;");
  EXPECT_EQ(puppets[2]->told, "go away;refuse;");
  EXPECT_EQ(closed, Ids{3});
  EXPECT_EQ(connections.caller_count(), 2U);
}

TEST_F(ConnectionsTest, MakesRoomWithTheOldestIdleCallerThenASlowOneAndNeverABusyOne) {
  connections.limit_callers(4);
  uint64_t id = 0;
  for (const Wait wait : {Wait::kNothing, Wait::kRequest, Wait::kIdle, Wait::kHandshake}) {
    open(++id, wait);
    pass(seconds(1));
  }
  for (const Ids& expected : {Ids{3}, Ids{3, 4}, Ids{2, 3, 4}, Ids{2, 3, 4, 8}}) {
    open(++id, Wait::kNothing);
    EXPECT_EQ(closed, expected);
    EXPECT_EQ(connections.caller_count(), 4U);
  }
}

TEST_F(ConnectionsTest, DoesNotTakeACallerForIdleWhoseRequestHasJustCome) {
  connections.limit_callers(1);
  open(1, Wait::kIdle)->on_ciphertext("a request");
  puppets[1]->wait = Wait::kNothing;
  open(2, Wait::kIdle);
  EXPECT_EQ(closed, Ids{2});
}

TEST_F(ConnectionsTest, DropsTheCallerThatHoldsTheMostAtOnce) {
  open(1, Wait::kNothing);
  puppets[1]->held = kMiB;
  open(2, Wait::kNothing)->send(Bytes(2 * kMiB, 'x'));
  EXPECT_EQ(connections.largest_held_bytes(), 2 * kMiB);
  connections.drop_largest();
  EXPECT_EQ(closed, Ids{2});
  EXPECT_EQ(connections.largest_held_bytes(), kMiB);

  puppets[1]->held = kKiB;
  connections.drop_largest();
  EXPECT_EQ(closed, Ids{2});
}

TEST_F(ConnectionsTest, EndsACallerThatHoldsMoreThanOneMay) {
  Connection* connection = open(1, Wait::kNothing);
  puppets[1]->held = (256 * kMiB) + 1;
  connection->on_ciphertext("x");
  connections.advance();
  EXPECT_EQ(puppets[1]->told, "ERROR_CODE_TOO_LARGE");
  EXPECT_EQ(closed, Ids{1});
}

}  // namespace
}  // namespace tfaas
