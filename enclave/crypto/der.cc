#include "enclave/crypto/der.h"

#include <algorithm>

#include "enclave/base/calendar.h"

namespace tfaas::der {
namespace {

Bytes base_128(uint32_t number) {
  Bytes digits(1, static_cast<char>(number & 0x7fU));
  while ((number >>= 7U) != 0) digits.insert(digits.begin(), static_cast<char>(number | 0x80U));
  return digits;
}

}  // namespace

std::vector<Value> items_of(ByteView bytes) {
  const std::optional<Value> list = read(bytes);
  if (!list || list->tag != kSequence) return {};
  std::vector<Value> items;
  for (ByteView rest = list->content; !rest.empty(); rest.remove_prefix(items.back().whole.size())) {
    const std::optional<Value> item = read(rest);
    if (!item) return {};
    items.push_back(*item);
  }
  return items;
}

Bytes write(uint8_t tag, ByteView content) {
  Bytes length;
  append_u32_be(length, content.size());
  length.erase(0, std::min<size_t>(length.find_first_not_of('\0'), 3));
  if (content.size() >= 0x80) length.insert(length.begin(), static_cast<char>(0x80U | length.size()));
  return (static_cast<char>(tag) + length).append(content);
}

Bytes integer(ByteView big_endian) {
  big_endian.remove_prefix(std::min(big_endian.find_first_not_of('\0'), big_endian.size()));
  const bool needs_zero = big_endian.empty() || unsigned_data(big_endian)[0] >= 0x80;
  return write(kInteger, Bytes(needs_zero ? 1 : 0, '\0').append(big_endian));
}

Bytes oid(std::string_view dotted) {
  std::vector<uint32_t> arcs{0};
  for (const char c : dotted) {
    if (c == '.') arcs.push_back(0);
    if (c != '.') arcs.back() = (10 * arcs.back()) + (c - '0');
  }
  Bytes content = base_128((40 * arcs.at(0)) + arcs.at(1));
  for (size_t i = 2; i < arcs.size(); ++i) content += base_128(arcs[i]);
  return write(kOid, content);
}

// RFC 5280, 4.1.2.5.
Bytes time(int64_t unix_s) {
  std::string text = format_time(unix_s);
  std::erase_if(text, [](char c) { return c == '-' || c == ':' || c == 'T'; });
  return text >= "1950" && text < "2050" ? write(kUtcTime, text.substr(2)) : write(kGeneralizedTime, text);
}

}  // namespace tfaas::der
