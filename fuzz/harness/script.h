// Most inputs are scripts: steps that each have an action and some bytes. A marker ends a step, as a length would be
// spoilt by nearly every mutation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "enclave/base/bytes.h"

namespace tfaas::fuzz {

inline constexpr ByteView kStepEnd = "\xfe\xed";

// The text up to the separator, which goes too.
inline ByteView take_until(ByteView& text, ByteView separator) {
  const ByteView taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
  return taken;
}

// Big-endian. Missing bytes read as zeros.
template <typename Number = uint8_t>
Number take_number(ByteView& bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < sizeof(Number); ++i) number = number << 8U | (i < bytes.size() ? unsigned_data(bytes)[i] : 0U);
  bytes.remove_prefix(std::min(sizeof(Number), bytes.size()));
  return static_cast<Number>(number);
}

template <typename Number = uint8_t>
Bytes number(uint64_t value) {
  Bytes bytes;
  for (size_t i = sizeof(Number); i-- > 0;) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

struct Step {
  uint8_t action;
  ByteView bytes;
};

inline std::vector<Step> steps_of(ByteView script, uint8_t action_count) {
  std::vector<Step> steps;
  while (!script.empty()) {
    ByteView bytes = take_until(script, kStepEnd);
    const uint8_t action = take_number(bytes) % action_count;
    steps.push_back({action, bytes});
  }
  return steps;
}

inline Bytes step(uint8_t action, ByteView bytes = {}) { return number(action).append(bytes).append(kStepEnd); }

}  // namespace tfaas::fuzz
