#pragma once

#include <string>
#include <string_view>

namespace tfaas::boundary {

// `text` as a JSON string, quotes included.
inline std::string json_string(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string json = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      json += {'\\', c};
    } else if (byte < 0x20 || byte == 0x7f) {
      json += {'\\', 'u', '0', '0', kDigits[byte >> 4U], kDigits[byte & 15U]};
    } else {
      json += c;
    }
  }
  return json + '"';
}

}  // namespace tfaas::boundary
