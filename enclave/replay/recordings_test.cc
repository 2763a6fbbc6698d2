#include "enclave/replay/recordings.h"

#include "enclave/registry/move.h"
#include "enclave/registry/test_realm.h"

namespace tfaas {
namespace {

using Inputs = std::vector<std::string>;

class RecordingsTest : public TestRealm {
 protected:
  RecordingsTest() { EXPECT_EQ(deploy(ann, {{.name = "a", .records = true}}), "ok"); }

  void call(const Bytes& input) {
    const auto function = std::make_shared<const Function>(Function{.id = ann.id + "/a"});
    const std::unique_ptr<Witness> tape = registry->recordings().new_tape(function, "request");
    engine::Event event{.kind = engine::EventKind::kCall, .id = 1, .data = input};
    tape->before(event);
    tape->on_result(nullptr);
    tape->on_end();
  }

  void flush(std::chrono::seconds later = std::chrono::seconds(2)) {
    registry->recordings().supervise(clock.now() + later);
    while (host.step()) continue;
  }

  Inputs read() { return read_from(host, *registry); }

  // The start of each call's input, or what stands in its place. Or else the failure's code.
  Inputs read_from(MemoryHost& store, Registry& source) {
    auto recording = store.finish(source.read_recording(ann.id, "a"));
    if (!recording) return {outcome_of(recording)};
    EXPECT_TRUE(head.ParseFromString(recording->head()));
    Inputs inputs;
    Bytes last_sha256;
    for (const Bytes& bytes : recording->entries()) {
      proto::RecordingEntry entry;
      proto::RecordedCall recorded;
      EXPECT_TRUE(entry.ParseFromString(bytes) && recorded.ParseFromString(entry.call()));
      if (entry.follows_damage() || (!inputs.empty() && entry.previous_sha256() != last_sha256)) return {"INTEGRITY"};
      last_sha256 = crypto::sha256(bytes);
      if (entry.has_dropped_count()) inputs.push_back("dropped " + std::to_string(entry.dropped_count()));
      if (entry.has_call()) inputs.push_back(recorded.events().empty() ? "too large" : recorded.events(0).data());
      inputs.back().resize(std::min<size_t>(inputs.back().size(), 10));
    }
    return last_sha256 == head.last_sha256() ? inputs : Inputs{"INTEGRITY"};
  }

  // Brings back what has changed since, other than the registry's head.
  void roll_back_journal(const std::map<Bytes, Bytes>& earlier) {
    for (const auto& [name, value] : earlier) {
      if (name != "registry") host.records[name] = value;
    }
  }

  proto::RecordingHead head;
};

TEST_F(RecordingsTest, StoresManyCallsInOneCommitAndMovesTheRegistryOnceAMinute) {
  call("1");
  flush();
  const Bytes registry_head = host.records.at("registry");
  call("2");
  call("3");
  host.writes_left = 1;
  flush();
  host.writes_left = SIZE_MAX;
  EXPECT_EQ(host.records.at("registry"), registry_head);
  restart();
  EXPECT_EQ(read(), (Inputs{"1", "2", "3"}));

  call("4");
  flush();
  call("5");
  flush();
  const Bytes later_head = host.records.at("registry");
  flush(std::chrono::seconds(70));
  EXPECT_NE(host.records.at("registry"), later_head);
}

TEST_F(RecordingsTest, CatchesEachRecordOfTheStoreThatIsChangedOrDropped) {
  const auto before = host.records;
  for (const char letter : {'a', 'b', 'c'}) call(Bytes(70 * kKiB, letter));
  const Inputs honest = read();
  ASSERT_EQ(honest.size(), 3U);
  const auto stored = host.records;
  size_t caught_count = 0;
  for (const auto& [name, value] : stored) {
    if (before.contains(name)) continue;
    for (const bool drops : {false, true}) {
      host.records = stored;
      host.records[name].back() ^= 1;
      if (drops) host.records.erase(name);
      restart();
      const Inputs found = read();
      caught_count += found == Inputs{"INTEGRITY"} ? 1 : 0;
      EXPECT_TRUE(found == honest || found == Inputs{"INTEGRITY"});
    }
  }
  // Three segments, the journal's head and the registry's root.
  EXPECT_EQ(caught_count, 10U);
}

TEST_F(RecordingsTest, CatchesALostTailWithinARunAndDoesNotCoverItUp) {
  call("1");
  flush();
  const auto earlier = host.records;
  call("2");
  flush();
  roll_back_journal(earlier);
  EXPECT_EQ(read(), Inputs{"INTEGRITY"});
  call("3");
  call("4");
  EXPECT_EQ(read(), Inputs{"INTEGRITY"});
}

TEST_F(RecordingsTest, CatchesALostTailAfterARestartOnceItWasRead) {
  call("1");
  flush();
  const auto earlier = host.records;
  call("2");
  EXPECT_EQ(read(), (Inputs{"1", "2"}));
  const proto::Checkpoint checkpoint = *registry->checkpoint();
  roll_back_journal(earlier);
  restart();
  EXPECT_EQ(read(), Inputs{"INTEGRITY"});

  host.records = earlier;
  restart();
  EXPECT_EQ(outcome_of(host.finish(registry->check(checkpoint))), "INTEGRITY");
}

TEST_F(RecordingsTest, CatchesALongerJournalFromAnotherCopyOfTheRealm) {
  const auto start = host.records;
  for (const char* input : {"x", "y", "z"}) call(input);
  flush();
  const auto fork = host.records;
  host.records = start;
  restart();
  call("1");
  EXPECT_EQ(read(), Inputs{"1"});
  roll_back_journal(fork);
  restart();
  EXPECT_EQ(read(), Inputs{"INTEGRITY"});
}

TEST_F(RecordingsTest, SaysWhatItsBoundsLeftOut) {
  call(Bytes(kMiB, 'x'));
  for (int count = 0; count < 10; ++count) call(Bytes(kMiB - kKiB, 'y'));
  Inputs inputs = read();
  ASSERT_EQ(inputs.size(), 10U);
  EXPECT_EQ(inputs.front(), "too large");
  EXPECT_EQ(inputs.back(), "dropped 2");

  for (int count = 0; count < 20; ++count) {
    call(Bytes(kMiB - kKiB, 'z'));
    flush();
  }
  EXPECT_EQ(read(), Inputs(16, "zzzzzzzzzz"));
  EXPECT_EQ(head.begin(), 14U);
}

TEST_F(RecordingsTest, KeepsWhatTheStoreRefusesForLater) {
  call("1");
  host.writes_left = 0;
  flush();
  host.writes_left = SIZE_MAX;
  EXPECT_EQ(read(), Inputs{"1"});
}

TEST_F(RecordingsTest, RepeatsNoCallAfterCommitsThatLandedAndWereReportedAsFailed) {
  call("1");
  flush();
  host.writes_left = 0;
  host.applies_failed_writes = true;
  for (const char* input : {"2", "3"}) {
    call(input);
    flush();
  }
  host.writes_left = SIZE_MAX;
  EXPECT_EQ(read(), (Inputs{"1", "2", "3"}));
}

TEST_F(RecordingsTest, TakesItsRoomFromTheQuotaUntilItsFunctionIsDeleted) {
  call("1");
  EXPECT_EQ(read(), Inputs{"1"});
  admit_all(SIZE_MAX, kRecordingBytes + kMiB);
  EXPECT_EQ(deploy(ann, {{.name = "a", .code = "next", .records = true}}), "ok");
  EXPECT_EQ(deploy(ann, {{.name = "b", .records = true}}), "TOO_LARGE");
  call("2");
  EXPECT_EQ(remove("a"), "ok");
  flush(std::chrono::seconds(70));
  EXPECT_EQ(deploy(ann, {{.name = "a", .records = true}}), "ok");
  EXPECT_EQ(read(), Inputs{});
}

TEST_F(RecordingsTest, SurvivesAMove) {
  call("1");
  flush();
  call("2");
  flush();
  MemoryHost next;
  next.source_records = host.records;
  Records source(next.store, "master secret", 1, Shelf::kSource);
  Records target(next.store, "next secret", 2);
  EXPECT_TRUE(next.finish(move_registry(&source, &target, "realm")));
  Registry moved(target, clock, Registry::Settings{"realm", {}, "checkpoint key", [](const FunctionRef&) {}});
  EXPECT_EQ(read_from(next, moved), (Inputs{"1", "2"}));
}

}  // namespace
}  // namespace tfaas
