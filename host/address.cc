#include "host/address.h"

#include <uv.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace tfaas::host {

std::optional<Address> Address::parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  uint16_t port = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
  if (error != std::errc() || stop != end) return std::nullopt;

  const std::string ip = text.substr(0, colon);
  sockaddr_storage storage{};
  const int status =
      ip.starts_with('[') && ip.ends_with(']')
          ? uv_ip6_addr(ip.substr(1, ip.size() - 2).c_str(), port, reinterpret_cast<sockaddr_in6*>(&storage))
          : uv_ip4_addr(ip.c_str(), port, reinterpret_cast<sockaddr_in*>(&storage));
  if (status != 0) return std::nullopt;
  return Address(storage);
}

std::string Address::ip() const {
  std::array<char, INET6_ADDRSTRLEN> name{};
  uv_ip_name(get(), name.data(), name.size());
  return name.data();
}

std::array<uint8_t, 16> Address::ip_bytes() const {
  std::array<uint8_t, 16> bytes{};
  if (storage_.ss_family == AF_INET6) {
    std::memcpy(bytes.data(), &reinterpret_cast<const sockaddr_in6*>(&storage_)->sin6_addr, bytes.size());
  } else {
    bytes[10] = bytes[11] = 0xff;
    std::memcpy(&bytes[12], &reinterpret_cast<const sockaddr_in*>(&storage_)->sin_addr, 4);
  }
  return bytes;
}

std::string Address::to_string() const {
  if (storage_.ss_family == AF_INET6) {
    return "[" + ip() + "]:" + std::to_string(ntohs(reinterpret_cast<const sockaddr_in6*>(&storage_)->sin6_port));
  }
  return ip() + ":" + std::to_string(ntohs(reinterpret_cast<const sockaddr_in*>(&storage_)->sin_port));
}

}  // namespace tfaas::host
