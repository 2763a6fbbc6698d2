// Which fault comes when. All that the host decides comes from one seed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tfaas::hostile {

// Those that begin with "start" strike a run of the enclave as it starts.
inline constexpr auto kFaults = std::to_array<std::string_view>({
    "drop-record",       "repeat-record",   "reorder-records",   "corrupt-record",      "misroute-bytes",
    "forge-message",     "corrupt-header",  "move-write-cursor", "move-read-cursor",    "race-header",
    "race-payload",      "race-cursor",     "corrupt-reply",     "repeat-reply",        "corrupt-stored",
    "drop-stored",       "swap-stored",     "deny-commit",       "undo-commit",         "move-wall-clock",
    "move-steady-clock", "start-corrupted", "start-rolled-back", "start-at-wrong-time",
});

// Deals every fault once, in a random order and with honest work between them, and then shuffles again.
class Faults {
 public:
  explicit Faults(uint64_t seed) : random_(seed) {}

  void set_enabled(bool is_enabled) { is_enabled_ = is_enabled; }

  // For each record that crosses a ring.
  void tick() {
    if (is_enabled_ && ticks_left_ > 0) --ticks_left_;
    if (ticks_since_fault_ > 0) ++ticks_since_fault_;
  }

  // True if the caller must now commit this fault.
  bool strikes(std::string_view fault) {
    if (std::ranges::count(kFaults, fault) == 0) throw std::logic_error("no such fault: " + std::string(fault));
    if (due() != fault) return false;
    std::cout << "fault " << fault << '\n' << std::flush;
    deck_.pop_back();
    ticks_left_ = 5 + below(60);
    ticks_since_fault_ = std::max<size_t>(ticks_since_fault_, 1);
    return true;
  }

  // A fault can leave a run useless for good, so the run ends a while after its first.
  [[nodiscard]] bool has_struck_this_run() const { return ticks_since_fault_ > 0; }
  bool wants_new_run() { return ticks_since_fault_ > 200 || due().starts_with("start"); }
  void begin_run() { ticks_since_fault_ = 0; }

  size_t below(size_t bound) { return random_() % bound; }

  template <typename Items>
  auto pick(const Items& items) {
    return *std::next(std::begin(items), static_cast<ptrdiff_t>(below(std::size(items))));
  }

  // A value that is near the true one, or at the edge of some range.
  uint64_t distort(uint64_t value) {
    const uint64_t step = 1 + below(size_t{1} << below(21));
    return pick(std::array{value + step, value - step, value ^ (uint64_t{1} << below(64)), ~value});
  }

  void corrupt(std::string& bytes) {
    // Lengths and tags are at the front.
    const size_t index = below(std::min<size_t>(bytes.size(), below(2) == 0 ? 12 : SIZE_MAX) + 1);
    if (index == bytes.size()) {
      bytes += static_cast<char>(below(256));
    } else if (below(4) == 0) {
      bytes.resize(index);
    } else {
      bytes[index] = static_cast<char>(bytes[index] ^ (1 << below(8)));
    }
  }

 private:
  std::string_view due() {
    if (!is_enabled_ || ticks_left_ > 0) return {};
    if (deck_.empty()) {
      deck_.assign(kFaults.begin(), kFaults.end());
      std::ranges::shuffle(deck_, random_);
    }
    return deck_.back();
  }

  std::mt19937_64 random_;
  bool is_enabled_ = false;
  std::vector<std::string_view> deck_;
  size_t ticks_left_ = 0;
  size_t ticks_since_fault_ = 0;
};

}  // namespace tfaas::hostile
