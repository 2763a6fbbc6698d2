// What each call uses, and the sums of that. Runs under the enclave's lock, and on the path of every call.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "enclave/platform/clock.h"
#include "enclave/registry/function.h"

namespace tfaas {

// As in usage.proto.
struct Resources {
  Duration compute{};
  uint64_t peak_memory_bytes = 0;
  uint64_t memory_byte_ms = 0;
  uint64_t bytes_in = 0;
  uint64_t bytes_out = 0;
};

struct Tally {
  void add(const Tally& other);

  uint64_t calls = 0;
  Resources resources;
};

class Ledger;

class Bill {
 public:
  static constexpr size_t kMaxTagBytes = 128;

  Bill() = default;
  Bill(const Bill&) = delete;
  Bill& operator=(const Bill&) = delete;
  ~Bill();

  // Nothing is booked before this, nor for a call that never runs.
  void open(Ledger& ledger, const FunctionRef& function, Time now);
  // For a stretch of running, at the end of which the instance held `memory_bytes`.
  void charge(Duration compute, size_t memory_bytes);
  void count_traffic(size_t bytes_in, size_t bytes_out);
  void set_tag(std::string tag);
  // Its tag is final, though what outlives the call may still add to it.
  void close() { is_closed_ = true; }

  [[nodiscard]] const Resources& used() const { return used_; }

 private:
  friend class Ledger;
  static constexpr size_t kUnlisted = SIZE_MAX;

  Tally take_unbooked();

  Ledger* ledger_ = nullptr;
  FunctionRef function_;
  Time opened_at_;
  std::string tag_;
  Resources used_;
  Resources booked_;
  size_t place_ = kUnlisted;  // Among the ledger's unbooked bills.
  bool has_run_ = false;
  bool is_counted_ = false;
  bool is_closed_ = false;
};

// Sums bills by provider, function and tag, until they are taken for a report.
class Ledger {
 public:
  struct Label {
    auto operator<=>(const Label&) const = default;

    std::string function_name;
    std::string tag;
    bool has_excess_tags = false;
  };
  using Rows = std::map<Label, Tally>;

  // Each costs the operator a row, so a provider gets only so many between two takings.
  static constexpr size_t kMaxTags = 1000;
  // A call that is under way may have yet to name its tag, so it is left alone for this long.
  static constexpr std::chrono::seconds kPatience{8};

  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  [[nodiscard]] bool has_news() const { return !unbooked_.empty() || !untagged_.empty() || !tagged_.empty(); }
  // By provider.
  std::map<std::string, Rows> take(Time now);

 private:
  friend class Bill;

  void list(Bill& bill);
  void book(Bill& bill);
  Tally& tally_for(const std::string& function_id, const std::string& tag);

  std::vector<Bill*> unbooked_;
  std::unordered_map<std::string, Tally> untagged_;  // By function id.
  std::map<std::string, Rows> tagged_;               // By provider.
};

}  // namespace tfaas
