// What a function or its owner can ask of a state. Keys here are the tree's: see StateHead in state.proto.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "enclave/base/bytes.h"
#include "enclave/base/limits.h"
#include "enclave/base/result.h"

namespace tfaas::state {

inline constexpr size_t kMaxKeyBytes = kKiB;
inline constexpr size_t kMaxEntryBytes = 4 * kMiB;
inline constexpr size_t kMaxPageKeys = 1000;
inline constexpr size_t kMaxTransactionBytes = 16 * kMiB;
inline constexpr size_t kMaxTransactionParts = 20'000;
inline constexpr double kMaxTtlMs = 1e15;

inline constexpr char kKeySpace = 'k';
inline constexpr char kLeaseSpace = 'l';
inline constexpr char kWriterSpace = 'w';
inline constexpr char kExpirySpace = 'x';

// Names a head.
struct Version {
  Bytes writer;
  uint64_t sequence = 0;
};

// The first keys that start with `prefix`, and come after `after`.
struct Range {
  Bytes prefix;
  Bytes after;
  size_t limit = kMaxPageKeys;

  [[nodiscard]] bool contains(ByteView key) const { return key.starts_with(prefix) && key > after; }
};

struct SeenKey {
  Bytes key;
  uint64_t version = 0;  // 0 if it was absent.
};

struct SeenRange {
  Range range;
  Bytes digest;
};

struct Write {
  // Of these, a request has any number of the first two, or one of the others.
  enum class Kind : uint8_t { kSet, kDelete, kIncrement, kAcquire, kRelease };
  static constexpr double kSameExpiry = -1;

  Kind kind;
  Bytes key;
  // For kSet and kAcquire the time to live in milliseconds, or 0 for ever; the amount; the token to release.
  double number = 0;
  Bytes value;
  bool is_bytes = false;
};

struct Answer {
  enum class Kind : uint8_t {
    kNothing,
    kValue,     // number: its version.
    kPage,      // data: JSON, as ctx.kv.list gives it.
    kNumber,    // The sum, or a lease's token.
    kConflict,  // What the transaction read has changed. number: the ticket for its next run.
    kLeaseLost,
  };

  Kind kind = Kind::kNothing;
  double number = 0;
  Bytes data;
  bool is_bytes = false;
};

struct Request {
  enum class Kind : uint8_t {
    kGet,
    kList,
    kCheck,  // INTEGRITY unless the head extends `ancestor`.
    kCommit,
    kAcceptRollback,
  };

  Kind kind = Kind::kCommit;
  Bytes key;
  Range range;
  Version ancestor;

  // A commit's writes happen only if the state is still as these three saw it.
  std::vector<SeenKey> leases;
  std::vector<SeenKey> reads;
  std::vector<SeenRange> ranges;
  std::vector<Write> writes;
  // For a transaction: the claim that this run had, if any, and how long its next run would need one for.
  uint64_t ticket = 0;
  std::chrono::milliseconds hold{};

  // One that has to wait for others gives up once this is false.
  std::function<bool()> is_wanted = [] { return true; };
  // Called once. It may submit another request, but must not otherwise call back.
  std::function<void(Result<Answer>)> on_done;

  [[nodiscard]] bool is_read() const { return kind < Kind::kCommit; }
  [[nodiscard]] size_t size_bytes() const;
};

inline Failure value_too_large() { return too_large("A value is at most 4 MiB. Split it over several keys."); }

// Whether a request from outside the enclave's own code keeps to the limits.
Result<> check_request(const Request& request);

}  // namespace tfaas::state
