#include <gtest/gtest.h>

#include <thread>

#include "enclave/scheduler/fake_engine.h"
#include "enclave/storage/memory_host.h"

namespace tfaas {
namespace {

using namespace std::chrono_literals;
using Names = std::multiset<std::string>;

class SchedulerTest : public testing::Test, public Responder, public HostLink {
 protected:
  void start(uint32_t memory_mb = 4096) {
    settings.set_memory_mb(memory_mb);
    scheduler.start(settings, "key");
  }

  const FunctionRef& function(const std::string& id) {
    FunctionRef& known = functions[id];
    if (known) return known;
    Function made{.id = id};
    made.manifest.set_timeout_ms(100'000);
    made.manifest.set_cpu_ms(100'000);
    return known = std::make_shared<Function>(std::move(made));
  }

  CallRef submit(const std::string& id, const std::string& input = "", size_t declared_bytes = 0) {
    auto call = std::make_shared<Call>(*this, 0, "request-id");
    if (const Result<> room = scheduler.admit(*call, function(id), declared_bytes); !room) {
      call->finish(room.failure());
      return call;
    }
    call->admit(function(id), {});
    call->add_input(input);
    call->end_input();
    scheduler.submit(call);
    return call;
  }

  void run(size_t turns = SIZE_MAX) {
    for (; turns > 0 && scheduler.has_turn(); --turns) scheduler.run_turn(lock, thread);
  }

  void call(const std::string& id) {
    submit(id);
    run();
  }

  void pass(Duration time) {
    scheduler.supervise(clock.now() + time);
    run();
  }

  void send(const proto::EnclaveMessage& message) override { *settings.add_hold_backs() = message.hold_back(); }
  void send_socket_bytes(uint64_t, ByteView) override {}
  void on_admitted(Call&) override {}
  void on_input_wanted(Call&, size_t) override {}
  void on_stream_start(Call&) override {}
  void on_chunk(Call&, Value) override {}
  void on_result(Call&, Result<Value> result) override { outcomes.insert(outcome_of(result)); }

  // Slots and pools refer to each other until they are closed.
  void TearDown() override {
    pass(1h);
    pass(2h);
    EXPECT_EQ(engine.alive, Names{});
  }

  Names outcomes;
  std::map<std::string, FunctionRef> functions;
  proto::Start settings;
  std::mutex mutex;
  std::unique_lock<std::mutex> lock{mutex};
  ThreadCpuClock thread;
  Clock clock;
  FakeEngine engine;
  Scheduler scheduler{engine, engine, *this, clock, 2};
};

TEST_F(SchedulerTest, AddsInstancesWhileCallsKeepWaitingAndGivesThemAllBack) {
  start();
  engine.during_call = [] { std::this_thread::sleep_for(10ms); };
  for (int i = 0; i < 30; ++i) submit("p/slow");
  run();
  EXPECT_EQ(outcomes.count("ok"), 30U);
  EXPECT_EQ(engine.alive.size(), 2U) << "one for each core";
  pass(10s);
  EXPECT_EQ(engine.alive.size(), 1U);
  pass(40s);
  EXPECT_EQ(engine.alive.size(), 0U);
  EXPECT_EQ(scheduler.next_alarm(), Time::max());
}

TEST_F(SchedulerTest, KeepsToOneInstanceWhileNoCallWaits) {
  start();
  engine.during_call = [] { std::this_thread::sleep_for(10ms); };
  for (int i = 0; i < 15; ++i) call("p/slow");
  EXPECT_EQ(scheduler.stats().instances_started_total(), 1U);
}

TEST_F(SchedulerTest, EvictsTheLeastRecentlyUsedAndNoneThatHasACall) {
  start(320);  // Room for three.
  submit("p/busy", "hang");
  for (const char* id : {"p/old", "p/recent", "p/old", "p/new"}) call(id);
  pass(0s);
  EXPECT_EQ(engine.alive, (Names{"p/busy", "p/old", "p/new"}));
}

TEST_F(SchedulerTest, SparesASmallInstanceInUseWhileLargeOnesCrowdTheEnclave) {
  start(256);
  for (const char* id : {"p/a", "p/b", "p/c"}) submit(id, "hang");
  run();
  const Time before = clock.now();
  call("p/small");
  scheduler.supervise(before);
  EXPECT_EQ(scheduler.stats().instances_evicted_total(), 0U);
  pass(1s);
  EXPECT_EQ(engine.alive, (Names{"p/a", "p/b", "p/c"}));
}

TEST_F(SchedulerTest, EndsABusyInstanceOnlyWhenTheBudgetIsPassed) {
  start(256);
  for (const char* id : {"p/a", "p/b", "p/c"}) submit(id, "hang");
  run();
  EXPECT_FALSE(scheduler.is_over_budget());
  submit("p/d", "hang");
  run();
  ASSERT_TRUE(scheduler.is_over_budget());
  EXPECT_FALSE(scheduler.end_instance_larger_than(FakeEngine::kSandboxBytes));
  EXPECT_TRUE(scheduler.end_instance_larger_than(0));
  EXPECT_EQ(outcomes, Names{"MEMORY_LIMIT"});
  EXPECT_FALSE(scheduler.is_over_budget());
}

TEST_F(SchedulerTest, SharesTimeBetweenProvidersAndThenBetweenTheirFunctions) {
  start();
  engine.during_call = [this] {
    for (const Duration end = thread.used() + 2ms; thread.used() < end;) continue;
  };
  for (int i = 0; i < 100; ++i) {
    for (const char* id : {"many/a", "many/b", "many/c", "many/d", "many/e", "many/f", "one/a"}) submit(id);
  }
  run(140);
  const Names started(engine.started_calls.begin(), engine.started_calls.end());
  // By function, it would get 20.
  EXPECT_GT(started.count("one/a"), 40U);
  for (const char* id : {"many/a", "many/f"}) EXPECT_GT(started.count(id), 0U);
}

TEST_F(SchedulerTest, ChargesNoCpuForTimeWithoutACore) {
  const CpuMeter meter(thread, clock.now());
  std::this_thread::sleep_for(50ms);
  EXPECT_LT(meter.used(clock.now()), 25ms);
}

TEST_F(SchedulerTest, RefusesTheCallAfterAQueueIsFullUnlessOneHasGivenUp) {
  start();
  const CallRef first = submit("p/a");
  for (size_t i = 0; i < kMaxWaitingCalls; ++i) submit("p/a");
  submit("p/b");
  EXPECT_EQ(outcomes, Names{"OVERLOADED"});
  first->abandon();
  submit("p/a");
  EXPECT_EQ(outcomes.size(), 1U);
}

TEST_F(SchedulerTest, BoundsWaitingBytesAndLeavesRoomForOtherProviders) {
  start(1024);
  int admitted = 0;
  for (; outcomes.empty(); ++admitted) submit("greedy/f" + std::to_string(admitted), "", 8 * kMiB);
  EXPECT_EQ(outcomes, Names{"OVERLOADED"});
  EXPECT_LE(admitted * 8, 1024 / 8 + 8);
  submit("other/f", "", 8 * kMiB);
  run();
  submit("greedy/f0", "", 8 * kMiB);
  EXPECT_EQ(outcomes.count("OVERLOADED"), 1U);
}

TEST_F(SchedulerTest, SuspendsOnlyTheFunctionThatACrashNoteNames) {
  HoldBacks names(*this);
  names.restore({}, "key", clock.now());
  settings.set_crash_note(names.tag_of(*function("p/culprit")));
  start();
  call("p/culprit");
  call("p/bystander");
  EXPECT_EQ(outcomes, (Names{"UNAVAILABLE", "ok"}));
  EXPECT_EQ(engine.started_calls, std::vector<std::string>{"p/bystander"});
}

TEST_F(SchedulerTest, DoublesEachHoldAlsoAcrossRuns) {
  const Time now = std::chrono::floor<std::chrono::seconds>(clock.now());
  HoldBacks first(*this);
  EXPECT_EQ(first.strike("tag", now).until - now, 250ms);
  EXPECT_EQ(first.strike("tag", now).until - now, 500ms);
  HoldBacks second(*this);
  second.restore(settings, "key", now);
  EXPECT_EQ(second.strike("tag", now).until - now, 1s);
  EXPECT_EQ(second.strike("tag", now + 2h).until - now, 2h + 250ms);
}

TEST_F(SchedulerTest, IsWornOnceLeaksPassAQuarterOfTheBudget) {
  start(1024);
  engine.leaked = 256 * kMiB;
  EXPECT_FALSE(scheduler.is_worn());
  ++engine.leaked;
  EXPECT_TRUE(scheduler.is_worn());
}

}  // namespace
}  // namespace tfaas
