// How this program was started. Under Gramine its arguments are the manifest's, and never the host's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "boundary/mapping.h"
#include "enclave/platform/capacity.h"
#include "enclave/platform/egress_route.h"
#include "enclave/platform/platform.h"

namespace tfaas {

struct Launch {
  enum class Mode : uint8_t { kEmulated, kGramine, kSgx };

  // Throws on wrong usage.
  static Launch parse(std::span<char*> arguments);

  [[nodiscard]] boundary::Mapping map_rings() const;
  // Throws if it cannot be used.
  [[nodiscard]] std::unique_ptr<Platform> open_platform() const;

  Mode mode;
  std::filesystem::path data_dir;  // For an emulated CPU's files.
  Capacity capacity;
  EgressRoute egress_route = EgressRoute::kDirect;
};

}  // namespace tfaas
