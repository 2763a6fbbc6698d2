#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "tfaas/manifest.pb.h"

namespace tfaas {

struct Destination {
  std::string host;  // As a URL's hostname has it.
  uint32_t port = 0;
  bool is_plain = false;

  auto operator<=>(const Destination&) const = default;

  [[nodiscard]] bool is_ip_address() const;
  [[nodiscard]] std::string host_without_brackets() const;
  // The host, and the port unless it is the scheme's own.
  [[nodiscard]] std::string authority() const;
};

// Takes any text for the host, as a function can forge it.
bool is_allowed(const Destination& destination, const proto::Manifest& manifest);

}  // namespace tfaas
