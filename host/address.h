#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace tfaas::host {

// A numeric IP address and a port.
class Address {
 public:
  // "127.0.0.1:8443" or "[::1]:8443".
  static std::optional<Address> parse(const std::string& text);
  explicit Address(const sockaddr_storage& storage) : storage_(storage) {}

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  [[nodiscard]] std::string ip() const;
  // An IPv4 address is given in its IPv6 form, ::ffff:a.b.c.d.
  [[nodiscard]] std::array<uint8_t, 16> ip_bytes() const;
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] bool is_wildcard() const { return ip() == "0.0.0.0" || ip() == "::"; }
  [[nodiscard]] bool is_loopback() const {
    return ip().starts_with("127.") || ip().starts_with("::ffff:127.") || ip() == "::1";
  }

 private:
  sockaddr_storage storage_;
};

}  // namespace tfaas::host
