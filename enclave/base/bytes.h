#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tfaas {

// The types that protobuf uses for bytes, so that nothing is converted on the way in or out.
using Bytes = std::string;
using ByteView = std::string_view;

inline const unsigned char* unsigned_data(ByteView bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
inline unsigned char* writable_data(Bytes& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

std::string to_hex(ByteView bytes);
// Lower case only, so that each value has one spelling.
std::optional<Bytes> from_hex(std::string_view hex);

void append_u32_be(Bytes& out, size_t value);
uint32_t read_u32_be(ByteView bytes);

}  // namespace tfaas
