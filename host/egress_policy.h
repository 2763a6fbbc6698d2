// Keeps functions off the operator's own network. Which names a function may reach is the enclave's to enforce.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "host/address.h"

namespace tfaas::host {

class EgressPolicy {
 public:
  // Allows public addresses, and these ranges too. Throws unless each is like "10.0.0.0/8", or one address.
  explicit EgressPolicy(const std::vector<std::string>& allowed_ranges);

  [[nodiscard]] bool allows(const Address& address) const;

 private:
  using Ip = std::array<uint8_t, 16>;
  struct Range {
    explicit Range(const std::string& cidr);
    [[nodiscard]] bool contains(const Ip& ip) const;

    Ip first{};
    size_t prefix_bits = 0;
  };

  static bool is_public(const Ip& ip);

  std::vector<Range> allowed_;
};

}  // namespace tfaas::host
