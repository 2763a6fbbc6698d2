// Opaque records by opaque names, in SQLite or in Redis. Every method and callback runs on the loop.
//
// A shared store holds its records in a *generation*. An upgrade or a restore on any one node fills a new generation,
// and then makes it current with one atomic write. For every other node, that means:
//
// - Its enclave holds back calls that may use state. An upgrade gives those that have begun two seconds.
// - From then on, each commit is refused with an error, and changes nothing. Reads go on.
// - If the move fails, or its node dies, commits work again by themselves.
// - If it succeeds, standing() says so within a second. Commits stay refused. The old records stay readable for as long
//   as any node has a Store open on them, and are removed a minute later.
// - After a restore the keys are the same, so Supervisor::follow_store() takes successor() and replaces the enclave.
// - After an upgrade they are not. The node could no longer learn of a revocation, so it drains and exits, and must
// join
//   anew.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

inline constexpr std::string_view kFrozenError = "an upgrade or a restore is under way";
inline constexpr std::string_view kUpgradedElsewhereError =
    "another node has upgraded the realm. Install its release, and start this one with --join.";

// Whose keys open a store's records.
struct Owner {
  std::string realm;
  uint32_t epoch = 0;

  bool operator==(const Owner&) const = default;
};

class Store {
 public:
  // A reply's error is "<where>: <why>", or only why. Callers may see why, and the operator alone sees where.
  using Callback = std::function<void(proto::StoreReply)>;
  // Gets the reason for a failure, or an empty string.
  using Done = std::function<void(const std::string&)>;

  enum class Standing : uint8_t { kCurrent, kRestoredElsewhere, kUpgradedElsewhere };

  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // A `get` or a `commit`. Those of one partition take effect in order, and a commit at most once. The callback comes
  // later, from the loop, and the store must be kept until then.
  virtual void submit(proto::StoreRequest request, Callback on_reply) = 0;

  // The rest matters only if other nodes can have the same store.
  [[nodiscard]] virtual bool is_shared() const { return false; }
  // Says who serves from it. `on_change` then hears whenever one of the next four may have a new answer.
  virtual void watch(const Owner& /*owner*/, const std::function<void()>& /*on_change*/) {}
  [[nodiscard]] virtual Standing standing() const { return Standing::kCurrent; }
  [[nodiscard]] virtual bool is_reachable() const { return true; }
  // It takes no commits, or is about to take none: a move has begun, or has replaced these records.
  [[nodiscard]] virtual bool is_moving() const { return false; }
  // What the operator should put right.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  // The current records, once these are not.
  [[nodiscard]] virtual std::shared_ptr<Store> successor() const { return nullptr; }

  [[nodiscard]] virtual std::string generation() const { return ""; }

  // These are for a new, empty store, which a move fills.
  // Freezes the current records for all nodes. If there is a `source`, it must be those.
  virtual void begin_move(const Owner& /*owner*/, const Store* /*source*/, const Done& done) { done(""); }
  // Makes this store the current one. It calls back only when it knows the outcome, however long that takes.
  virtual void finish_move(const Owner& /*owner*/, const Done& done) { done(""); }
  // Thaws the current records, unless the move has finished.
  virtual void abandon_move() {}
};

// Empty for the partition of all names that have none.
inline std::string_view partition_of(std::string_view name) {
  constexpr size_t kPartitionedNameBytes = 36;
  constexpr size_t kPartitionBytes = 4;
  return name.substr(0, name.size() == kPartitionedNameBytes ? kPartitionBytes : 0);
}

// Nothing for a commit that spans several.
inline std::optional<std::string_view> partition_of(const proto::StoreRequest& request) {
  if (request.has_get()) return partition_of(request.get());
  std::optional<std::string_view> first;
  bool is_one = true;
  const auto note = [&](std::string_view name) {
    if (!first) first = partition_of(name);
    is_one = is_one && first == partition_of(name);
  };
  for (const proto::Expectation& expected : request.commit().expectations()) note(expected.name());
  for (const proto::Put& put : request.commit().puts()) note(put.name());
  for (const std::string& name : request.commit().deletes()) note(name);
  return is_one ? std::optional(first.value_or("")) : std::nullopt;
}

}  // namespace tfaas::host
