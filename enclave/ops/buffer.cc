// The codecs and searches of Node's Buffer that V8 lacks.
#include <algorithm>
#include <cstring>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

Value utf8_length(const Arguments& arguments) { return static_cast<double>(arguments.utf8(0).size()); }

Value latin1_to_bytes(const Arguments& arguments) { return Buffer{arguments.latin1(0)}; }

Value bytes_to_latin1(const Arguments& arguments) {
  const ByteView bytes = arguments.bytes(0);
  const auto mask = static_cast<char>(arguments.integer(1, 0, UINT8_MAX));
  arguments.reserve(bytes.size());
  std::string text(bytes);
  for (char& byte : text) byte &= mask;
  return Latin1{std::move(text)};
}

Value utf16_to_bytes(const Arguments& arguments) {
  const std::u16string text = arguments.utf16(0);
  return Buffer{Bytes(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t))};
}

Value bytes_to_utf16(const Arguments& arguments) {
  const ByteView bytes = arguments.bytes(0);
  arguments.reserve(bytes.size());
  std::u16string text(bytes.size() / sizeof(char16_t), u'\0');
  std::memcpy(text.data(), bytes.data(), text.size() * sizeof(char16_t));
  return text;
}

Value is_ascii(const Arguments& arguments) {
  return std::ranges::all_of(arguments.bytes(0),
                             [](char byte) { return static_cast<unsigned char>(byte) <= INT8_MAX; });
}

Value compare_bytes(const Arguments& arguments) {
  return static_cast<double>(std::clamp(arguments.bytes(0).compare(arguments.bytes(1)), -1, 1));
}

// Tries `from`, and each `step` from there. Positions that are no multiple of the step never match.
Value find_bytes(const Arguments& arguments) {
  const ByteView haystack = arguments.bytes(0);
  const ByteView needle = arguments.bytes(1);
  int64_t position = arguments.integer(2, 0, std::ssize(haystack));
  const int64_t step = arguments.integer(3, -2, 2);
  const int64_t last = std::ssize(haystack) - std::ssize(needle);
  if (step == 0 || needle.empty() || last < 0) return -1.0;

  if (step == 1) {
    // Linear in the worst case, which the loop below is not.
    const ByteView rest = haystack.substr(static_cast<size_t>(position));
    const auto* found = static_cast<const char*>(memmem(rest.data(), rest.size(), needle.data(), needle.size()));
    return found == nullptr ? -1.0 : static_cast<double>(found - haystack.data());
  }
  if (step < 0) position = std::min(position, last);
  for (position -= position % step; position >= 0 && position <= last; position += step) {
    const ByteView rest = haystack.substr(static_cast<size_t>(position));
    if (rest.front() != needle.front()) continue;
    if (rest.starts_with(needle)) return static_cast<double>(position);
    if (arguments.is_interrupted()) break;
  }
  return -1.0;
}

}  // namespace

std::span<const Op> buffer_ops() {
  static constexpr std::array kOps{
      Op{"utf8Length", utf8_length},      Op{"latin1ToBytes", latin1_to_bytes}, Op{"bytesToLatin1", bytes_to_latin1},
      Op{"utf16ToBytes", utf16_to_bytes}, Op{"bytesToUtf16", bytes_to_utf16},   Op{"isAscii", is_ascii},
      Op{"compareBytes", compare_bytes},  Op{"findBytes", find_bytes},
  };
  return kOps;
}

}  // namespace tfaas::ops
