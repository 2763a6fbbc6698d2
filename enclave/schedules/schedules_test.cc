#include "enclave/schedules/schedules.h"

#include "enclave/registry/move.h"
#include "enclave/registry/test_realm.h"
#include "enclave/scheduler/fake_engine.h"

namespace tfaas {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_days;

// Due at these minutes of every hour.
proto::Cron cron_at(uint64_t minutes) {
  proto::Cron cron;
  cron.set_text("a cron");
  cron.set_minutes(minutes);
  cron.set_hours(~0U);
  cron.set_days(~0U);
  cron.set_months(~0U);
  cron.set_weekdays(~0U);
  return cron;
}

std::vector<unsigned> due_days(const proto::Cron& cron, std::chrono::year_month month) {
  std::vector<unsigned> days;
  for (auto day = month / 1; day.ok(); day = month / (day.day() + std::chrono::days(1))) {
    if (last_due(cron, sys_days(day) - 1min, sys_days(day))) days.push_back(unsigned(day.day()));
  }
  return days;
}

TEST(CronTest, MatchesDaysAndWeekdaysByTheCalendar) {
  using Days = std::vector<unsigned>;
  proto::Cron cron = cron_at(1);
  cron.set_days(0);
  cron.set_days_before_last(1);
  EXPECT_EQ(due_days(cron, 2028y / 2), Days{29});
  EXPECT_EQ(due_days(cron, 2100y / 2), Days{28});

  cron.set_days_before_last(0);
  cron.set_days(1U << 13U);
  cron.set_weekdays(1U << 5U);
  EXPECT_EQ(due_days(cron, 2027y / 8), Days{13});
  EXPECT_EQ(due_days(cron, 2027y / 9), Days{});
  cron.set_takes_either_day(true);
  EXPECT_EQ(due_days(cron, 2027y / 9), (Days{3, 10, 13, 17, 24}));
  cron.set_months(1U << 8U);
  EXPECT_EQ(due_days(cron, 2027y / 9), Days{});
}

TEST(CronTest, GivesTheLastDueTimeAfterOneMinuteAndUpToAnother) {
  proto::Cron cron = cron_at((uint64_t{1} << 59U) | (1U << 10U));
  cron.set_hours(1U << 23U);
  const Minute day = sys_days(2030y / 1 / 1);
  EXPECT_EQ(last_due(cron, day, day + 24h), day + 23h + 59min);
  EXPECT_EQ(last_due(cron, day, day + 23h + 10min), day + 23h + 10min);
  EXPECT_EQ(last_due(cron, day + 23h + 10min, day + 23h + 58min), std::nullopt);
}

class SchedulesTest : public TestRealm {
 protected:
  // One run of an enclave.
  struct Node {
    Node(SchedulesTest& test, Records& records)
        : registry(records, test.clock, {"realm", {}, "checkpoint key", [](const FunctionRef&) {}}),
          scheduler(engine, engine, test.host, test.clock, 1),
          schedules(records, gateway) {
      proto::Start start;
      start.set_memory_mb(1024);
      scheduler.start(start, "tag key");
    }

    FakeEngine engine;
    Registry registry;
    Scheduler scheduler;
    Gateway gateway{registry, scheduler};
    Schedules schedules;
  };

  Node& new_node() { return nodes.emplace_back(*this, records); }

  // How many runs these nodes start, when all of them look at once.
  size_t runs_at(Time time, std::initializer_list<Node*> awake) {
    for (Node* node : awake) node->schedules.supervise(time);
    while (host.step()) continue;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    size_t count = 0;
    for (Node* node : awake) {
      while (node->scheduler.has_turn()) node->scheduler.run_turn(lock, ThreadCpuClock());
      count += std::exchange(node->engine.started_calls, {}).size();
    }
    return count;
  }

  void deploy_crons(std::vector<proto::Cron> crons, Bytes code = "code") {
    ASSERT_EQ(deploy(ann, {{.name = "f", .code = std::move(code), .crons = std::move(crons)}}), "ok");
  }

  const proto::Cron hourly = cron_at(1);
  const proto::Cron minutely = cron_at(~uint64_t{0});
  // On the hour, and more than an hour after any deploy.
  const Time noon = std::chrono::floor<std::chrono::hours>(clock.now()) + 3h;
  std::deque<Node> nodes;
};

TEST_F(SchedulesTest, RunsEachDueTimeOnOneOfTheNodes) {
  deploy_crons({hourly});
  const auto all = {&new_node(), &new_node(), &new_node()};
  EXPECT_EQ(runs_at(noon, all), 1);
  EXPECT_EQ(runs_at(noon + 59min + 59s, all), 0);
  EXPECT_EQ(runs_at(noon + 1h, all), 1);
  EXPECT_EQ(runs_at(noon + 1h + 1s, {&new_node()}), 0);
}

TEST_F(SchedulesTest, RunsEachCronThatIsDueAndEveryFunctionOfMany) {
  std::vector<TestFunction> functions;
  functions.reserve(300);
  for (int index = 0; index < 300; ++index) {
    functions.push_back({.name = std::to_string(index) + "-small", .crons = {hourly, minutely}});
  }
  ASSERT_EQ(deploy(ann, functions), "ok");
  const auto all = {&new_node(), &new_node()};
  EXPECT_EQ(runs_at(noon, all), 600);
  EXPECT_EQ(runs_at(noon + 1min, all), 300);
}

TEST_F(SchedulesTest, MakesUpOnlyTheLastMissedTimeAndOnlyWithinAnHour) {
  proto::Cron daily = hourly;
  daily.set_hours(1U << static_cast<unsigned>((noon - std::chrono::floor<std::chrono::days>(noon)) / 1h));
  deploy_crons({daily});
  EXPECT_EQ(runs_at(noon + 59min, {&new_node()}), 1);
  EXPECT_EQ(runs_at(noon + 25h, {&new_node()}), 0);
  deploy_crons({minutely});
  EXPECT_EQ(runs_at(noon + 30h, {&new_node()}), 1);
}

TEST_F(SchedulesTest, RunsNoTimeFromBeforeTheDeploy) {
  const Time before = clock.now();
  deploy_crons({minutely});
  EXPECT_EQ(runs_at(before, {&new_node()}), 0);
  EXPECT_EQ(runs_at(clock.now() + 1min, {&new_node()}), 1);
}

TEST_F(SchedulesTest, RunsNoTimeFromBeforeARollback) {
  deploy_crons({minutely});
  deploy_crons({});
  // As if both deploys were long ago.
  const std::string id = ann.id + "/f";
  Tree tree(records, Records::kRegistryPlace);
  Versions versions = *host.finish(read_versions(&tree, id));
  versions.current.mutable_summary()->set_deployed_at_ms(1);
  versions.history.mutable_versions(0)->mutable_summary()->set_deployed_at_ms(1);
  Tree::Changes changes{{function_key(id), versions.current.SerializeAsString()},
                        {history_key(id), versions.history.SerializeAsString()}};
  ASSERT_TRUE(host.finish(tree.commit(std::move(changes), Records::Batch(records))));
  restart();

  const Time before = clock.now();
  ASSERT_EQ(roll_back("f", 1), "ok");
  EXPECT_EQ(runs_at(before, {&new_node()}), 0);
  EXPECT_EQ(runs_at(clock.now() + 1min, {&new_node()}), 1);
}

TEST_F(SchedulesTest, FollowsRedeploysRollbacksAndDeletion) {
  deploy_crons({hourly});
  EXPECT_EQ(runs_at(noon, {&new_node()}), 1);
  deploy_crons({hourly}, "other code");
  EXPECT_EQ(runs_at(noon, {&new_node()}), 0);
  deploy_crons({});
  EXPECT_EQ(runs_at(noon + 1h, {&new_node()}), 0);
  ASSERT_EQ(roll_back("f", 1), "ok");
  EXPECT_EQ(runs_at(noon + 2h, {&new_node()}), 1);
  ASSERT_EQ(remove("f"), "ok");
  EXPECT_EQ(runs_at(noon + 3h, {&new_node()}), 0);
}

TEST_F(SchedulesTest, SleepsWhileThereIsNoCron) {
  Node& node = new_node();
  EXPECT_EQ(runs_at(noon, {&node}), 0);
  EXPECT_EQ(node.schedules.next_alarm(), Time::max());
}

TEST_F(SchedulesTest, RepeatsNoDueTimeWithinARunThoughTheHostServesAnOldClaim) {
  deploy_crons({hourly});
  const auto unclaimed = host.records;
  Node& node = new_node();
  EXPECT_EQ(runs_at(noon, {&node}), 1);
  host.records = unclaimed;
  EXPECT_EQ(runs_at(noon + 1min, {&node}), 0);
  // What docs/schedules.md admits.
  EXPECT_EQ(runs_at(noon + 1min, {&new_node()}), 1);
}

TEST_F(SchedulesTest, RunsNothingAndSaysSoIfTheHostHidesTheClaim) {
  deploy_crons({hourly});
  const auto before = host.records;
  EXPECT_EQ(runs_at(noon, {&new_node()}), 1);
  const auto is_claim = [&](const auto& record) { return before.at(record.first) != record.second; };
  ASSERT_EQ(std::erase_if(host.records, is_claim), 1);
  Node& node = new_node();
  EXPECT_EQ(runs_at(noon, {&node}), 0);
  auto log = host.finish(node.registry.read_logs(ann.id, [] {
    proto::ReadLogs request;
    request.set_name("f");
    return request;
  }()));
  EXPECT_NE(log->SerializeAsString().find("lost or changed the record"), std::string::npos);
}

TEST_F(SchedulesTest, TriesAgainSoonAfterTheStoreFailed) {
  deploy_crons({hourly});
  Node& node = new_node();
  host.writes_left = 0;
  EXPECT_EQ(runs_at(noon, {&node}), 0);
  host.writes_left = SIZE_MAX;
  EXPECT_EQ(runs_at(noon + 5s, {&node}), 1);
}

TEST_F(SchedulesTest, RunsOnceThoughTheReplyToItsClaimIsLost) {
  deploy_crons({hourly});
  const auto all = {&new_node(), &new_node()};
  host.writes_left = 0;
  host.applies_failed_writes = true;
  EXPECT_EQ(runs_at(noon, all), 1);
  EXPECT_EQ(runs_at(noon + 1min, all), 0);
}

TEST_F(SchedulesTest, RunsLateIfTheStoreWentDownWithItsClaimInFlight) {
  deploy_crons({hourly});
  Node& node = new_node();
  host.meddle = [&](const proto::StoreRequest& request, proto::StoreReply& reply) {
    host.fails_reads |= request.has_commit();
    if (host.fails_reads) reply.set_error("the connection broke");
  };
  EXPECT_EQ(runs_at(noon, {&node}), 0);
  host.meddle = nullptr;
  host.fails_reads = false;
  EXPECT_EQ(runs_at(noon + 5s, {&node, &new_node()}), 1);
  EXPECT_EQ(runs_at(noon + 1min, {&node}), 0);
}

TEST_F(SchedulesTest, RemembersAnUnconfirmedClaimThoughALaterOneFails) {
  deploy_crons({hourly, cron_at(1U << 5U)});
  Node& node = new_node();
  host.meddle = [&](const proto::StoreRequest& request, proto::StoreReply& reply) {
    host.fails_reads |= request.has_commit();
    if (host.fails_reads) reply.set_error("the connection broke");
  };
  EXPECT_EQ(runs_at(noon, {&node}), 0);
  host.meddle = nullptr;
  host.fails_reads = false;
  host.writes_left = 0;
  EXPECT_EQ(runs_at(noon + 5min, {&node}), 0);
  host.writes_left = SIZE_MAX;
  EXPECT_EQ(runs_at(noon + 5min + 5s, {&node}), 2);
}

TEST_F(SchedulesTest, ClaimsNothingOnceStopped) {
  deploy_crons({hourly});
  Node& node = new_node();
  node.schedules.stop();
  EXPECT_EQ(runs_at(noon, {&node}), 0);
  EXPECT_EQ(runs_at(noon, {&new_node()}), 1);
}

TEST_F(SchedulesTest, KeepsItsClaimThroughAnUpgrade) {
  deploy_crons({hourly});
  EXPECT_EQ(runs_at(noon, {&new_node()}), 1);
  host.source_records = std::exchange(host.records, {});
  Records source(host.store, "master secret", 1, Shelf::kSource);
  Records target(host.store, "next secret", 2);
  ASSERT_TRUE(host.finish(move_registry(&source, &target, "realm")));
  Node node(*this, target);
  EXPECT_EQ(runs_at(noon + 1min, {&node}), 0);
  EXPECT_EQ(runs_at(noon + 1h, {&node}), 1);
}

TEST_F(SchedulesTest, RefusesAManifestWithTooManyCronsOrWithJsonInOne) {
  proto::Cron quoted = hourly;
  quoted.set_text("\"");
  EXPECT_EQ(deploy(ann, {{.name = "f", .crons = {quoted}}}), "BAD_INPUT");
  EXPECT_EQ(deploy(ann, {{.name = "f", .crons = std::vector(17, hourly)}}), "BAD_INPUT");
}

}  // namespace
}  // namespace tfaas
