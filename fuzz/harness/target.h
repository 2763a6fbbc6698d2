#pragma once

#include <source_location>
#include <string_view>
#include <vector>

#include "enclave/base/bytes.h"

namespace tfaas::fuzz {

struct Target {
  std::string_view name;
  void (*run)(ByteView input);
  std::vector<Bytes> (*make_seeds)();
  // The seeds must reach() all of these, so that a target cannot quietly stop getting past the first check.
  std::vector<std::string_view> landmarks;
};

// One for each file in targets/.
extern const Target kFetchReply, kFrames, kHttp1, kHttp2, kManifest, kRing, kStore;

void reach(std::string_view landmark);
void require(bool holds, std::string_view invariant, std::source_location where = std::source_location::current());

}  // namespace tfaas::fuzz
