#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <utility>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

// The deepest nesting in a JSON text, which V8 would otherwise parse at any cost in native memory.
class DepthGauge {
 public:
  explicit DepthGauge(std::string_view text) {
    for (; text.size() >= kBlockBytes; text.remove_prefix(kBlockBytes)) read_block(&text.front());
    std::array<char, kBlockBytes> rest{};
    text.copy(rest.data(), rest.size());
    read_block(rest.data());
  }

  [[nodiscard]] int64_t deepest() const { return deepest_; }

 private:
  static constexpr size_t kBlockBytes = 64;

  // A bit for each byte that is `wanted`, once it has the `added` bits.
  // NOLINTBEGIN(portability-simd-intrinsics): every x64 CPU has SSE2.
  static uint64_t find_bytes(const char* block, char wanted, char added = 0) {
    uint64_t found = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < kBlockBytes; at += sizeof(__m128i)) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
      const __m128i matches = _mm_cmpeq_epi8(_mm_or_si128(bytes, _mm_set1_epi8(added)), _mm_set1_epi8(wanted));
      found |= static_cast<uint64_t>(_mm_movemask_epi8(matches)) << at;
    }
    return found;
  }
  // NOLINTEND(portability-simd-intrinsics)

  // A backslash outside a string counts too, as no parser reads on from there.
  uint64_t find_escaped(const char* block) {
    uint64_t escaped = std::exchange(is_next_escaped_, false) ? 1 : 0;
    for (uint64_t left = find_bytes(block, '\\'); left != 0; left &= left - 1) {
      const uint64_t escape = left & -left & ~escaped;
      escaped |= escape << 1U;
      is_next_escaped_ = (escape >> 63U) != 0;
    }
    return escaped;
  }

  void read_block(const char* block) {
    // Each bit becomes the parity of the quotes up to it.
    uint64_t in_string = (find_bytes(block, '"') & ~find_escaped(block)) ^ (is_in_string_ ? 1 : 0);
#pragma GCC unroll 6
    for (size_t shift = 1; shift < kBlockBytes; shift *= 2) in_string ^= in_string << shift;
    is_in_string_ = (in_string >> 63U) != 0;
    // Square brackets differ from braces in this one bit.
    const uint64_t opening = find_bytes(block, '{', 0x20);
    for (uint64_t left = (opening | find_bytes(block, '}', 0x20)) & ~in_string; left != 0; left &= left - 1) {
      depth_ += (left & -left & opening) != 0 ? 1 : -1;
      deepest_ = std::max(deepest_, depth_);
    }
  }

  int64_t depth_ = 0;
  int64_t deepest_ = 0;
  bool is_in_string_ = false;
  bool is_next_escaped_ = false;
};

Value json_depth(const Arguments& arguments) { return static_cast<double>(DepthGauge(arguments.utf8(0)).deepest()); }

}  // namespace

std::span<const Op> json_ops() {
  static constexpr std::array kOps{Op{"jsonDepth", json_depth}};
  return kOps;
}

}  // namespace tfaas::ops
