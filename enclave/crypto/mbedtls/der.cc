#include "enclave/crypto/der.h"

#include <mbedtls/asn1.h>

namespace tfaas::der {

std::optional<Value> read(ByteView bytes) {
  if (bytes.empty()) return std::nullopt;
  const unsigned char* start = unsigned_data(bytes);
  auto* content = const_cast<unsigned char*>(start + 1);
  size_t content_bytes = 0;
  if (mbedtls_asn1_get_len(&content, start + bytes.size(), &content_bytes) != 0) return std::nullopt;
  const size_t head_bytes = content - start;
  return Value{*start, bytes.substr(head_bytes, content_bytes), bytes.substr(0, head_bytes + content_bytes)};
}

}  // namespace tfaas::der
