#include "enclave/crypto/der.h"

#include <openssl/asn1.h>

#include "enclave/crypto/openssl/openssl.h"

namespace tfaas::der {

std::optional<Value> read(ByteView bytes) {
  const unsigned char* content = unsigned_data(bytes);
  long content_bytes = 0;
  int number = 0;
  int kind = 0;
  // Any other bit stands for an error, or for an indefinite length.
  const int flags = ASN1_get_object(&content, &content_bytes, &number, &kind, static_cast<long>(bytes.size()));
  if (!crypto::attempt(flags == 0 || flags == V_ASN1_CONSTRUCTED)) return std::nullopt;
  const size_t head_bytes = content - unsigned_data(bytes);
  return Value{unsigned_data(bytes)[0], bytes.substr(head_bytes, content_bytes),
               bytes.substr(0, head_bytes + content_bytes)};
}

}  // namespace tfaas::der
