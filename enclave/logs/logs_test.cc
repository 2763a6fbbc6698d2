#include "enclave/logs/logs.h"

#include "enclave/registry/move.h"
#include "enclave/registry/test_realm.h"
#include "enclave/storage/journal.h"

namespace tfaas {
namespace {

using Lines = std::vector<std::string>;

class LogsTest : public TestRealm {
 protected:
  LogsTest() { EXPECT_EQ(deploy(ann, {{"a"}, {"b"}}), "ok"); }

  void add(const std::string& name, const std::string& message) {
    proto::LogEntry entry;
    entry.set_message(message);
    registry->logs().add({.id = ann.id + "/" + name}, entry);
  }

  void flush() {
    registry->logs().supervise(clock.now() + std::chrono::seconds(2));
    while (host.step()) continue;
  }

  // The messages from `place` on, with "lost" for a page that is damaged, and a failure's code last.
  Lines read(const std::string& name) { return read_from(host, *registry, name); }

  Lines read_from(MemoryHost& store, Registry& source, const std::string& name) {
    Lines lines;
    proto::ReadLogs request = place;
    request.set_name(name);
    for (;;) {
      auto page = store.finish(source.read_logs(ann.id, request));
      if (!page) lines.push_back(outcome_of(page));
      if (!page || page->begin() == page->end()) break;
      if (page->entries().empty()) lines.emplace_back("lost");
      for (const Bytes& bytes : page->entries()) {
        proto::LogEntry entry;
        EXPECT_TRUE(entry.ParseFromString(bytes));
        lines.push_back(entry.code().empty() ? entry.message() : entry.code());
      }
      request.set_series(page->series());
      request.set_position(page->end());
    }
    reached = request;
    return lines;
  }

  size_t stored_bytes() const {
    size_t total_bytes = 0;
    for (const auto& record : host.records) total_bytes += record.second.size();
    return total_bytes;
  }

  proto::ReadLogs place;
  proto::ReadLogs reached;
};

TEST_F(LogsTest, StoresEntriesEncryptedInOneCommitAndLeavesTheRegistryAlone) {
  const Bytes head = host.records.at("registry");
  EXPECT_EQ(read("a"), Lines{});
  add("a", "a private line");
  add("b", "another");
  host.writes_left = 1;
  flush();
  host.writes_left = SIZE_MAX;
  for (const auto& [name, value] : host.records) EXPECT_EQ((name + value).find("private"), Bytes::npos);
  EXPECT_EQ(host.records.at("registry"), head);
  restart();
  EXPECT_EQ(read("a"), Lines{"a private line"});
  EXPECT_EQ(read("b"), Lines{"another"});
}

TEST_F(LogsTest, NoticesASegmentThatIsChangedDroppedOrSwapped) {
  const auto before = host.records;
  const std::string line(70'000, 'x');
  for (const char* mark : {"1", "2"}) add("a", line + mark);
  flush();
  const auto honest = host.records;
  std::vector<Bytes> segments;
  for (const auto& [name, value] : honest) {
    if (!before.contains(name) && value.size() > line.size()) segments.push_back(name);
  }
  ASSERT_EQ(segments.size(), 2U);
  host.records[segments[0]][100] ^= 1;
  EXPECT_EQ(std::ranges::count(read("a"), "lost"), 1);
  host.records.erase(segments[0]);
  EXPECT_EQ(std::ranges::count(read("a"), "lost"), 1);
  host.records = honest;
  std::swap(host.records[segments[0]], host.records[segments[1]]);
  EXPECT_EQ(read("a"), (Lines{"lost", "lost"}));
}

TEST_F(LogsTest, ReportsADamagedHeadAndThenGoesOn) {
  const auto before = host.records;
  add("a", "old");
  flush();
  for (auto& [name, value] : host.records) {
    if (!before.contains(name)) value.back() ^= 1;
  }
  EXPECT_EQ(read("a"), Lines{"INTEGRITY"});
  add("a", "new");
  EXPECT_EQ(read("a"), (Lines{"INTEGRITY", "new"}));
}

TEST_F(LogsTest, TellsAReaderOfARollbackPastItsPlace) {
  add("a", "1");
  flush();
  const auto earlier = host.records;
  add("a", "2");
  EXPECT_EQ(read("a"), (Lines{"1", "2"}));
  place = reached;
  host.records = earlier;
  EXPECT_EQ(read("a"), Lines{"INTEGRITY"});
}

TEST_F(LogsTest, KeepsWhatAFullDiskRefuses) {
  add("a", "1");
  flush();
  host.writes_left = 0;
  add("a", "2");
  flush();
  EXPECT_EQ(read("a"), (Lines{"1", "UNAVAILABLE"}));
  host.writes_left = SIZE_MAX;
  EXPECT_EQ(read("a"), (Lines{"1", "2"}));
}

TEST_F(LogsTest, RepeatsNothingAfterCommitsThatLandedAndWereReportedAsFailed) {
  add("a", "1");
  flush();
  host.writes_left = 0;
  host.applies_failed_writes = true;
  add("a", "2");
  add("a", std::string(2 * kMiB, 'x'));
  flush();
  add("a", "3");
  flush();
  host.writes_left = SIZE_MAX;
  host.feigns_conflicts = true;
  add("a", "4");
  flush();
  host.feigns_conflicts = false;
  EXPECT_EQ(read("a"), (Lines{"1", "2", "DROPPED", "3", "4"}));
  add("a", "5");
  EXPECT_EQ(read("a").back(), "5");
}

TEST_F(LogsTest, BoundsAProviderAtRestAndFreesAllOfItOnDelete) {
  const size_t before_bytes = stored_bytes();
  std::vector<TestFunction> functions;
  for (char name = 'c'; name <= 'z'; ++name) functions.push_back({std::string(1, name)});
  EXPECT_EQ(deploy(ann, functions), "ok");
  for (const TestFunction& function : functions) {
    for (int round = 0; round < 4; ++round) {
      for (int line = 0; line < 16; ++line) add(function.name, std::string(60'000, 'x'));
      flush();
    }
  }
  EXPECT_GT(stored_bytes(), 60 * kMiB);
  EXPECT_LT(stored_bytes(), 66 * kMiB);
  for (const TestFunction& function : functions) EXPECT_EQ(remove(function.name), "ok");
  EXPECT_LT(stored_bytes(), before_bytes + (16 * kKiB));
}

TEST_F(LogsTest, SurvivesAMoveWithItsPositions) {
  add("a", "1");
  EXPECT_EQ(read("a"), Lines{"1"});
  const proto::ReadLogs after_first = reached;
  add("a", "2");
  flush();
  MemoryHost next;
  next.source_records = host.records;
  Records source(next.store, "master secret", 1, Shelf::kSource);
  Records target(next.store, "next secret", 2);
  EXPECT_TRUE(next.finish(move_registry(&source, &target, "realm")));
  Registry moved(target, clock, Registry::Settings{"realm", {}, "checkpoint key", [](const FunctionRef&) {}});
  EXPECT_EQ(read_from(next, moved, "a"), (Lines{"1", "2"}));
  place = after_first;
  EXPECT_EQ(read_from(next, moved, "a"), Lines{"2"});
}

TEST(LogBuffersTest, BoundsTenThousandFloodsAndLeavesRoomForANewcomer) {
  LogBuffers buffers;
  for (int function = 0; function < 10'000; ++function) {
    const std::string id = std::to_string(function % 8) + "/" + std::to_string(function);
    for (int line = 0; line < 4; ++line) buffers.add(id, Bytes(4000, 'x'), false);
  }
  size_t held_bytes = 0;
  uint64_t count = 0;
  for (const auto& [id, buffer] : buffers.all()) {
    held_bytes += buffer.size_bytes;
    count += buffer.entries.size() + buffer.dropped_count;
  }
  EXPECT_LT(held_bytes, 32 * kMiB);
  EXPECT_EQ(count, 40'000U);
  buffers.add("newcomer/a", Bytes(4000, 'x'), false);
  EXPECT_EQ(buffers.all().at("newcomer/a").entries.size(), 1U);
}

TEST(JournalTest, DropsWholeSegmentsAndKeepsItsNumbers) {
  MemoryHost host;
  Records records(host.store, "master secret", 1);
  Journal journal(records, "key");
  Records::Batch batch(records);
  host.finish(journal.append({Bytes(70'000, 'a'), "b", "c"}, kKiB, &batch));
  EXPECT_TRUE(host.finish(records.commit(std::move(batch))));
  auto opened = host.finish(Journal::open(&records, "key"));
  EXPECT_EQ(opened->begin(), 1U);
  EXPECT_EQ(*host.finish(opened->read(2)), Lines{"c"});
  EXPECT_EQ(host.records.size(), 2U);
}

}  // namespace
}  // namespace tfaas
