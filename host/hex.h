#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace tfaas::host {

inline std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex += {kDigits[byte >> 4U], kDigits[byte & 15U]};
  return hex;
}

inline std::optional<std::string> from_hex(std::string_view hex) {
  std::string bytes;
  for (; hex.size() >= 2; hex.remove_prefix(2)) {
    unsigned char byte = 0;
    const std::string pair(hex.substr(0, 2));
    if (std::from_chars(pair.data(), pair.data() + 2, byte, 16).ptr != pair.data() + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return hex.empty() ? std::optional(bytes) : std::nullopt;
}

}  // namespace tfaas::host
