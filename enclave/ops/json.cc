#include <algorithm>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

// The deepest nesting in a JSON text, which V8 would otherwise parse at any cost in native memory.
Value json_depth(const Arguments& arguments) {
  const std::string text = arguments.utf8(0);
  int64_t depth = 0;
  int64_t deepest = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '[' || c == '{') deepest = std::max(deepest, ++depth);
    if (c == ']' || c == '}') --depth;
    if (c != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
  }
  return static_cast<double>(deepest);
}

}  // namespace

std::span<const Op> json_ops() {
  static constexpr std::array kOps{Op{"jsonDepth", json_depth}};
  return kOps;
}

}  // namespace tfaas::ops
