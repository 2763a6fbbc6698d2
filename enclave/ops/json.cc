#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

// The deepest nesting in a JSON text, which V8 would otherwise parse at any cost in native memory.
class DepthGauge {
 public:
  explicit DepthGauge(std::string_view text) {
    while (!text.empty()) {
      const std::string_view piece = text.substr(0, sizeof(uint64_t));
      if (!read_word(piece)) std::ranges::for_each(piece, [this](char c) { read_byte(c); });
      text.remove_prefix(piece.size());
    }
  }

  [[nodiscard]] int64_t deepest() const { return deepest_; }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr uint64_t kOnes = 0x0101'0101'0101'0101;

  // 1 in each byte that is `wanted`, and 0 in the others.
  static uint64_t find_bytes(uint64_t word, uint8_t wanted) {
    const uint64_t differences = word ^ (kOnes * wanted);
    return (~(((differences & (kOnes * 0x7f)) + (kOnes * 0x7f)) | differences) >> 7U) & kOnes;
  }

  // The same as eight calls of read_byte(). False, having read nothing, if that takes any escape.
  bool read_word(std::string_view piece) {
    uint64_t word = 0;
    if (piece.size() < sizeof word || is_escaped_) return false;
    std::memcpy(&word, piece.data(), sizeof word);
    if (find_bytes(word, '\\') != 0) return false;
    // The product counts the quotes up to each byte.
    const uint64_t in_string = ((find_bytes(word, '"') + (is_in_string_ ? 1 : 0)) * kOnes) & kOnes;
    is_in_string_ = (in_string >> 56U) != 0;
    // Square brackets differ from braces in this one bit.
    const uint64_t opening = find_bytes(word | (kOnes * 0x20), '{');
    const uint64_t closing = find_bytes(word | (kOnes * 0x20), '}');
    for (uint64_t left = (opening | closing) & ~in_string; left != 0; left &= left - 1)
      step((left & -left & opening) != 0 ? 1 : -1);
    return true;
  }

  void read_byte(char c) {
    if (std::exchange(is_escaped_, false)) return;
    is_escaped_ = is_in_string_ && c == '\\';
    if (c == '"') is_in_string_ = !is_in_string_;
    if (!is_in_string_ && (c == '[' || c == '{')) step(1);
    if (!is_in_string_ && (c == ']' || c == '}')) step(-1);
  }

  void step(int levels) {
    depth_ += levels;
    deepest_ = std::max(deepest_, depth_);
  }

  int64_t depth_ = 0;
  int64_t deepest_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

Value json_depth(const Arguments& arguments) { return static_cast<double>(DepthGauge(arguments.utf8(0)).deepest()); }

}  // namespace

std::span<const Op> json_ops() {
  static constexpr std::array kOps{Op{"jsonDepth", json_depth}};
  return kOps;
}

}  // namespace tfaas::ops
