#include "host/egress_policy.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace tfaas::host {

EgressPolicy::Range::Range(const std::string& cidr) {
  const size_t slash = cidr.find('/');
  const std::string ip = cidr.substr(0, slash);
  const bool is_v6 = ip.find(':') != std::string::npos;
  const size_t max_bits = is_v6 ? 128 : 32;
  const std::string bits = slash == std::string::npos ? std::to_string(max_bits) : cidr.substr(slash + 1);
  const std::optional<Address> address = Address::parse(is_v6 ? "[" + ip + "]:0" : ip + ":0");
  const auto [stop, error] = std::from_chars(bits.data(), bits.data() + bits.size(), prefix_bits);
  if (!address || error != std::errc() || stop != bits.data() + bits.size() || prefix_bits > max_bits) {
    throw std::invalid_argument("--allow-egress takes a range such as 10.0.0.0/8 or fd00::/8, not \"" + cidr + "\"");
  }
  first = address->ip_bytes();
  prefix_bits += 128 - max_bits;
}

bool EgressPolicy::Range::contains(const Ip& ip) const {
  for (size_t bit = 0; bit < prefix_bits; ++bit) {
    if (((ip[bit / 8] ^ first[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

EgressPolicy::EgressPolicy(const std::vector<std::string>& allowed_ranges) {
  for (const std::string& cidr : allowed_ranges) allowed_.emplace_back(cidr);
}

bool EgressPolicy::allows(const Address& address) const {
  const Ip ip = address.ip_bytes();
  return is_public(ip) || std::ranges::any_of(allowed_, [&](const Range& range) { return range.contains(ip); });
}

// After IANA's registries of special-purpose addresses.
bool EgressPolicy::is_public(const Ip& ip) {
  static const Range ipv4("0.0.0.0/0");
  static const Range global_ipv6("2000::/3");
  static const Range nat64("64:ff9b::/96");
  static const std::array special{
      Range("0.0.0.0/8"), Range("10.0.0.0/8"), Range("100.64.0.0/10"), Range("127.0.0.0/8"), Range("169.254.0.0/16"),
      Range("172.16.0.0/12"), Range("192.0.0.0/24"), Range("192.0.2.0/24"), Range("192.168.0.0/16"),
      Range("198.18.0.0/15"), Range("198.51.100.0/24"), Range("203.0.113.0/24"), Range("224.0.0.0/3"),
      // Azure, where many SGX machines are, has its platform's services at this public address.
      Range("168.63.129.16"),
      // Teredo and 6to4, among these, can carry any IPv4 address.
      Range("2001::/23"), Range("2001:db8::/32"), Range("2002::/16"), Range("3fff::/20")};

  if (nat64.contains(ip)) {
    Ip carried = ipv4.first;
    std::copy(ip.begin() + 12, ip.end(), carried.begin() + 12);
    return std::ranges::none_of(special, [&](const Range& range) { return range.contains(carried); });
  }
  return (ipv4.contains(ip) || global_ipv6.contains(ip)) &&
         std::ranges::none_of(special, [&](const Range& range) { return range.contains(ip); });
}

}  // namespace tfaas::host
