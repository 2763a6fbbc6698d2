#include <gtest/gtest.h>

#include <random>

#include "enclave/state/states.h"
#include "enclave/state/upkeep.h"
#include "enclave/storage/memory_host.h"

namespace tfaas::state {
namespace {

using std::chrono::milliseconds;
using Answering = Task<Result<Answer>>;

template <typename T>
Task<Result<T>> at_once(T value) {
  co_return value;
}

class FakeDirectory : public Directory {
 public:
  Task<Result<Bytes>> find_state(std::string name) override { return at_once(ids.contains(name) ? ids[name] : ""); }
  Task<Result<Bytes>> add_state(std::string name, Bytes id) override {
    return at_once(ids.emplace(name, id).first->second);
  }
  Task<Result<Ids>> list_states(std::string) override { return at_once(ids); }
  Task<Result<Ids>> list_deleted_states() override { return at_once(deleted_ids); }
  Task<Result<>> forget_deleted_state(Bytes) override {
    deleted_ids.clear();
    return at_once(Ok{});
  }

  Ids ids;
  Ids deleted_ids;
};

Request getting(const Bytes& key) { return {.kind = Request::Kind::kGet, .key = kKeySpace + key}; }
Request writing(Write::Kind kind, Bytes key, double number = 0, Bytes value = "") {
  return {.writes = {{kind, std::move(key), number, std::move(value)}}};
}
Request setting(const Bytes& key, Bytes value, double ttl_ms = 0) {
  return writing(Write::Kind::kSet, kKeySpace + key, ttl_ms, std::move(value));
}
Request adding(const Bytes& key) { return writing(Write::Kind::kIncrement, kKeySpace + key, 1); }

class StateTest : public testing::Test {
 protected:
  // One run of an enclave.
  struct Peer {
    Duration skew{};
    std::unique_ptr<States> states;
    StateRef state;
  };

  Peer& start(bool is_shared = false, Records* store = nullptr) {
    Peer& peer = peers.emplace_back();
    peer.states = std::make_unique<States>(
        store != nullptr ? *store : records, directory,
        States::Settings{[this, &peer] { return now + peer.skew; }, [this](const auto&) { return max_bytes; }, "key"});
    peer.states->set_shared(is_shared);
    peer.state = *finish(peer.states->open("ann/shop/"));
    return peer;
  }

  // Time passes only while nothing else can.
  template <typename T>
  T finish(const Task<T>& task) {
    for (const Time end = now + std::chrono::minutes(1); !task.await_ready();) {
      for (Peer& peer : peers) peer.states->advance();
      if (!host.step()) now += milliseconds(1);
      if (now > end) throw std::logic_error("the task waits for nothing");
    }
    return task.await_resume();
  }

  Result<Answer> run(Peer& peer, Request request) { return finish(ask(*peer.state, std::move(request))); }
  std::string outcome(Peer& peer, Request request) { return outcome_of(run(peer, std::move(request))); }

  // Its value, "absent", or the failure's code.
  std::string get(Peer& peer, const Bytes& key) {
    auto answer = run(peer, getting(key));
    return !answer ? outcome_of(answer) : answer->kind == Answer::Kind::kValue ? answer->data : "absent";
  }

  void fill(Peer& peer, int count, const Bytes& value) {
    Request request;
    for (int n = 0; n < count; ++n) request.writes.push_back(setting(std::to_string(n), value).writes.front());
    ASSERT_EQ(outcome(peer, std::move(request)), "ok");
  }

  MemoryHost host;
  Records records{host.store, "master secret", 1};
  FakeDirectory directory;
  Time now{std::chrono::seconds(kReleaseUnixS)};
  uint64_t max_bytes = UINT64_MAX;
  std::list<Peer> peers;
};

TEST_F(StateTest, MatchesAModelAcrossNodesWithTinyCaches) {
  const std::array nodes{&start(true), &start(true)};
  for (Peer* node : nodes) node->states->limit_cache(8 * kKiB);
  std::map<Bytes, Bytes> model;
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed,cert-*): a failure must repeat.
  for (int step = 0; step < 1500; ++step) {
    Peer& node = *nodes.at(random() % 2);
    const Bytes key = std::to_string(random() % 300);
    const auto choice = random() % 4;
    if (choice == 0) {
      ASSERT_EQ(get(node, key), model.contains(key) ? model[key] : "absent");
    } else if (choice == 1) {
      ASSERT_EQ(outcome(node, writing(Write::Kind::kDelete, kKeySpace + key)), "ok");
      model.erase(key);
    } else {
      ASSERT_EQ(outcome(node, setting(key, model[key] = Bytes(random() % 700, 'x') + std::to_string(step))), "ok");
    }
  }
  Bytes listed;
  for (const auto& [key, value] : model) listed += (listed.empty() ? "\"" : ",\"") + key + "\"";
  EXPECT_EQ(run(start(), {.kind = Request::Kind::kList, .range = {"k"}})->data, R"({"keys":[)" + listed + "]}");
}

TEST_F(StateTest, AcknowledgesManyWritesWithOneCommitAndNoneBeforeIt) {
  Peer& node = start();
  ASSERT_EQ(get(node, "n"), "absent");
  std::vector<Answering> sums;
  sums.reserve(50);
  for (int n = 0; n < 50; ++n) sums.push_back(ask(*node.state, adding("n")));
  node.states->advance();
  std::vector<proto::StoreReply> replies = host.hold_replies();
  ASSERT_EQ(replies.size(), 1);
  EXPECT_FALSE(sums.front().await_ready());
  EXPECT_EQ(get(node, "n"), "absent");
  host.store.on_reply(replies.front());
  EXPECT_EQ(finish(sums.back())->number, 50);
}

TEST_F(StateTest, ReadsAFewRecordsForOneOfManyKeysAndNoneForAHotOne) {
  fill(start(), 20'000, "value");
  Peer& node = start();
  host.read_count = 0;
  EXPECT_EQ(get(node, "12345"), "value");
  EXPECT_LE(std::exchange(host.read_count, 0), 4);
  EXPECT_EQ(get(node, "12345"), "value");
  EXPECT_EQ(host.read_count, 0);

  node.states->limit_cache(kKiB);
  EXPECT_EQ(get(node, "777"), "value");
  host.read_count = 0;
  EXPECT_EQ(get(node, "12345"), "value");
  EXPECT_GT(host.read_count, 0);
}

TEST_F(StateTest, SpreadsAFloodOfGetsOverRounds) {
  Peer& node = start(true);
  std::vector<Answering> gets;
  gets.reserve(3000);
  for (int n = 0; n < 3000; ++n) gets.push_back(ask(*node.state, getting("n")));
  EXPECT_EQ(outcome_of(finish(gets.front())), "ok");
  EXPECT_FALSE(gets.back().await_ready());
  EXPECT_EQ(outcome_of(finish(gets.back())), "ok");
}

TEST_F(StateTest, SpreadsTheCheckingOfManyPagesOverRounds) {
  Peer& node = start(true);
  Request request;
  request.ranges.assign(100, SeenRange{Range{"k"}, digest_of_page(R"({"keys":[]})")});
  const Answering first = ask(*node.state, request);
  const Answering second = ask(*node.state, request);
  const Answering third = ask(*node.state, request);
  EXPECT_EQ(finish(first)->kind, Answer::Kind::kNothing);
  EXPECT_FALSE(third.await_ready());
  EXPECT_EQ(finish(second)->kind, Answer::Kind::kNothing);
  EXPECT_EQ(finish(third)->kind, Answer::Kind::kNothing);
}

TEST_F(StateTest, NeverGivesAWrongValueWhateverOneRecordBecomes) {
  Peer& writer = start();
  fill(writer, 60, "old");
  ASSERT_EQ(outcome(writer, setting("gone", "old")), "ok");
  const auto earlier = host.records;
  fill(writer, 60, "new");
  const Bytes long_value(2000, 'v');
  ASSERT_EQ(outcome(writer, setting("long", long_value)), "ok");
  ASSERT_EQ(outcome(writer, writing(Write::Kind::kDelete, "kgone")), "ok");
  const auto honest = host.records;
  const std::map<Bytes, Bytes> truth{{"0", "new"}, {"9", "new"}, {"gone", "absent"}, {"long", long_value}};

  for (const auto& [name, record] : honest) {
    std::vector<std::optional<Bytes>> forgeries{std::nullopt, record, record.substr(0, record.size() / 2)};
    forgeries[1]->at(record.size() / 2) ^= 1;
    for (const auto* shelf : {&honest, &earlier}) {
      for (const auto& [other, value] : *shelf) {
        if (value != record) forgeries.emplace_back(value);
      }
    }
    for (const std::optional<Bytes>& forgery : forgeries) {
      host.records = honest;
      host.records.erase(name);
      if (forgery) host.records[name] = *forgery;
      Peer& reader = start();
      int caught_count = 0;
      for (const auto& [key, value] : truth) {
        const std::string found = get(reader, key);
        caught_count += found == "INTEGRITY" ? 1 : 0;
        EXPECT_TRUE(found == value || found == "INTEGRITY") << key << " is " << found;
      }
      EXPECT_GT(caught_count, 0);
      peers.pop_back();
    }
  }
}

TEST_F(StateTest, RefusesARolledBackStoreUntilItsOwnerAcceptsIt) {
  Peer& first = start(true);
  Peer& second = start(true);
  ASSERT_EQ(outcome(first, setting("k", "old")), "ok");
  const auto earlier = host.records;
  ASSERT_EQ(outcome(first, setting("k", "new")), "ok");
  ASSERT_EQ(get(second, "k"), "new");
  host.records = earlier;
  EXPECT_EQ(get(first, "k"), "INTEGRITY");
  EXPECT_EQ(outcome(second, adding("n")), "INTEGRITY");

  EXPECT_TRUE(finish(first.states->accept_rollback("ann")));
  EXPECT_EQ(get(second, "k"), "old");
  EXPECT_EQ(outcome(second, adding("n")), "ok");
  EXPECT_EQ(get(first, "n"), "1");
}

TEST_F(StateTest, StartsALostStateAgainOnlyOnceItsOwnerAcceptsThat) {
  Peer& first = start(true);
  Peer& second = start(true);
  ASSERT_EQ(outcome(first, setting("k", "lost")), "ok");
  ASSERT_EQ(get(second, "k"), "lost");
  const proto::Checkpoint seen = *first.state->checkpoint();
  host.records.clear();
  EXPECT_EQ(outcome(first, adding("n")), "INTEGRITY");
  EXPECT_EQ(get(start(), "k"), "INTEGRITY");

  EXPECT_TRUE(finish(first.states->accept_rollback("ann")));
  EXPECT_EQ(get(second, "k"), "absent");
  EXPECT_EQ(outcome(first, adding("n")), "ok");
  EXPECT_EQ(get(second, "n"), "1");
  EXPECT_EQ(outcome_of(finish(first.states->check(seen))), "INTEGRITY");
}

TEST_F(StateTest, TellsItsOwnerWhichFunctionCannotGoOn) {
  Peer& node = start();
  host.records.begin()->second.back() ^= 1;
  const Result<> accepted = finish(node.states->accept_rollback("ann"));
  ASSERT_FALSE(accepted);
  EXPECT_TRUE(accepted.failure().message.starts_with("ann/shop: "));
}

TEST_F(StateTest, PassesACheckpointOnlyOnItsOwnHistory) {
  ASSERT_EQ(outcome(start(), adding("n")), "ok");
  const auto earlier = host.records;
  Peer& node = start();
  ASSERT_EQ(outcome(node, adding("n")), "ok");
  proto::Checkpoint seen = *node.state->checkpoint();
  const auto check = [&] { return outcome_of(finish(start().states->check(seen))); };
  // More writers than a head lists.
  const auto advance = [&] {
    for (int n = 0; n < 30; ++n) ASSERT_EQ(outcome(start(), adding("n")), "ok");
  };
  advance();
  EXPECT_EQ(check(), "ok");

  host.records = earlier;
  EXPECT_EQ(check(), "INTEGRITY");
  advance();
  EXPECT_EQ(check(), "INTEGRITY");
  seen.set_sequence(1);
  EXPECT_EQ(check(), "BAD_INPUT");
}

TEST_F(StateTest, AppliesAWriteOnceThoughTheHostDeniesIt) {
  Peer& node = start(true);
  host.feigns_conflicts = true;
  EXPECT_EQ(run(node, adding("n"))->number, 1);
  host.feigns_conflicts = false;
  host.writes_left = 0;
  EXPECT_TRUE(run(node, adding("n")).failure().may_have_run);
  host.applies_failed_writes = true;
  EXPECT_EQ(run(node, adding("n"))->number, 2);
  EXPECT_EQ(get(start(), "n"), "2");
}

TEST_F(StateTest, AppliesAWriteOnceThoughTheHostPassesTheOldHeadOffAsANewOne) {
  Peer& node = start();
  ASSERT_EQ(get(node, "n"), "absent");
  const auto earlier = host.records;
  int lies_left = 2;
  host.meddle = [&](const proto::StoreRequest& request, proto::StoreReply& reply) {
    if (lies_left-- <= 0) return;
    if (request.has_commit()) return reply.set_is_conflict(true);
    // Field 15, which a Record does not have.
    reply.set_value(earlier.at(request.get()) + "\x78\x01");
  };
  auto sum = run(node, adding("n"));
  EXPECT_TRUE(!sum && sum.failure().may_have_run);
  EXPECT_EQ(get(node, "n"), "1");
}

Task<Ok> add_by_transactions(State* state, int count, int* most_runs) {
  for (int n = 0; n < count; ++n) {
    uint64_t ticket = 0;
    for (int runs = 1;; ++runs) {
      auto before = co_await ask(*state, getting("n"));
      Request request = setting("n", std::to_string(std::stoi("0" + before->data) + 1));
      request.reads.push_back({"kn", static_cast<uint64_t>(before->number)});
      request.ticket = ticket;
      request.hold = milliseconds(100);
      auto answer = co_await ask(*state, std::move(request));
      *most_runs = std::max(*most_runs, runs);
      if (answer->kind != Answer::Kind::kConflict) break;
      ticket = static_cast<uint64_t>(answer->number);
    }
  }
  co_return Ok{};
}

TEST_F(StateTest, LosesNoUpdateAndStarvesNoTransactionWhenNodesRace) {
  std::vector<Task<Ok>> loops;
  int most_runs = 0;
  for (Peer* node : {&start(true), &start(true), &start(true)}) {
    for (int n = 0; n < 4; ++n) loops.push_back(add_by_transactions(node->state.get(), 10, &most_runs));
  }
  for (const Task<Ok>& loop : loops) finish(loop);
  EXPECT_EQ(get(peers.front(), "n"), "120");
  EXPECT_LE(most_runs, 8);
}

TEST_F(StateTest, FencesAHolderWhoseLeaseANodeWithAFastClockHasTaken) {
  Peer& slow = start(true);
  Peer& fast = start(true);
  const auto acquiring = [] { return writing(Write::Kind::kAcquire, "ljob", 10'000); };
  const auto fenced = [](double token, const Bytes& value) {
    Request request = setting("k", value);
    request.leases.push_back({"ljob", static_cast<uint64_t>(token)});
    return request;
  };
  const double first = run(slow, acquiring())->number;
  const Answering waiting = ask(*fast.state, acquiring());
  EXPECT_EQ(run(slow, fenced(first, "first"))->kind, Answer::Kind::kNothing);
  EXPECT_EQ(get(fast, "k"), "first");
  EXPECT_FALSE(waiting.await_ready());

  fast.skew = std::chrono::hours(1);
  const double second = finish(waiting)->number;
  EXPECT_GT(second, first);
  EXPECT_EQ(run(fast, fenced(second, "second"))->kind, Answer::Kind::kNothing);
  EXPECT_EQ(run(slow, fenced(first, "late"))->kind, Answer::Kind::kLeaseLost);
  EXPECT_EQ(get(slow, "k"), "second");
}

TEST_F(StateTest, KeepsToItsQuotaAndGetsRoomBackFromWhatExpires) {
  max_bytes = 5000;
  Peer& node = start();
  ASSERT_EQ(outcome(node, setting("a", Bytes(3000, 'a'), 1000)), "ok");
  EXPECT_EQ(outcome(node, setting("b", Bytes(3000, 'b'))), "TOO_LARGE");
  const size_t record_count = host.records.size();
  now += milliseconds(1000);
  EXPECT_EQ(get(node, "a"), "absent");
  EXPECT_EQ(outcome(node, setting("b", Bytes(3000, 'b'))), "ok");
  EXPECT_EQ(host.records.size(), record_count);
  max_bytes = 0;
  EXPECT_EQ(outcome(node, setting("b", "shorter")), "ok");
}

TEST_F(StateTest, SendsNoCommitThatIsTooLongForTheHost) {
  NodeCache cache(kMiB);
  SealedTree tree(records, start().state->id, cache);
  ASSERT_EQ(outcome_of(finish(tree.refresh())), "ok");
  Records::Batch batch(tree.records());
  const Bytes piece(kMiB, 'x');
  for (int n = 0; n < 129; ++n) batch.add(piece);
  const size_t record_count = host.records.size();
  const Task<Result<>> committing = tree.commit(tree.head(), {}, std::move(batch));
  EXPECT_EQ(outcome_of(finish(committing)), "TOO_LARGE");
  EXPECT_EQ(host.records.size(), record_count);
}

TEST_F(StateTest, LeavesNoRecordOnceItIsDeleted) {
  Peer& node = start(true);
  Peer& other = start(true);
  fill(node, 2500, Bytes(600, 'x'));
  ASSERT_EQ(outcome(other, adding("n")), "ok");
  directory.deleted_ids = std::exchange(directory.ids, {});
  node.states->sweep();
  while (host.step()) continue;
  EXPECT_TRUE(directory.deleted_ids.empty());
  EXPECT_EQ(outcome(node, adding("n")), "NOT_FOUND");
  EXPECT_NE(outcome(other, adding("n")), "ok");
  EXPECT_TRUE(host.records.empty());
}

TEST_F(StateTest, MovesToANewEpochThatExtendsItsHistoryUnderOtherKeys) {
  Peer& old = start();
  fill(old, 200, Bytes(600, 'x'));
  const proto::Checkpoint seen = *old.state->checkpoint();
  host.source_records = std::exchange(host.records, {});
  Records source(host.store, "master secret", 1, Shelf::kSource);
  Records target(host.store, "next secret", 2);
  ASSERT_TRUE(finish(move_state(&source, &target, old.state->id)));

  Peer& moved = start(false, &target);
  EXPECT_EQ(get(moved, "199"), Bytes(600, 'x'));
  EXPECT_TRUE(*finish(moved.states->check(seen)));
  EXPECT_EQ(get(start(), "199"), "INTEGRITY");
}

}  // namespace
}  // namespace tfaas::state
