// DER values, for what neither library has a call for: Intel's extension, and the certificates of emulation.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "enclave/base/bytes.h"

namespace tfaas::crypto {

// 9999-12-31T23:59:59Z, which RFC 5280 reserves for "does not expire".
inline constexpr int64_t kNeverExpiresS = 253'402'300'799;

}  // namespace tfaas::crypto

namespace tfaas::der {

enum Tag : uint8_t {
  kBoolean = 0x01,
  kInteger = 0x02,
  kBitString = 0x03,
  kOctetString = 0x04,
  kOid = 0x06,
  kEnumerated = 0x0a,
  kUtf8String = 0x0c,
  kUtcTime = 0x17,
  kGeneralizedTime = 0x18,
  kSequence = 0x30,
  kSet = 0x31,
  kExplicit = 0xa0,  // Plus the field's number.
};

struct Value {
  uint8_t tag;
  ByteView content;
  ByteView whole;
};

// The value that `bytes` start with. The library reads it.
std::optional<Value> read(ByteView bytes);
// Empty unless `bytes` start with a well-formed sequence.
std::vector<Value> items_of(ByteView bytes);

Bytes write(uint8_t tag, ByteView content);
inline Bytes sequence(ByteView items) { return write(kSequence, items); }
Bytes integer(ByteView big_endian);
// Only for a constant.
Bytes oid(std::string_view dotted);
Bytes time(int64_t unix_s);

}  // namespace tfaas::der
