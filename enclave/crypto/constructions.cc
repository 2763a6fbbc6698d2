// The part of symmetric.h that is the same on any library.
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

constexpr size_t kSaltBytes = 24;

Bytes message_key_and_nonce(ByteView key, ByteView salt) {
  return derive(key, transcript({"tfaas/1 message key", salt}), kKeyBytes + kGcmNonceBytes);
}

}  // namespace

Bytes transcript(std::initializer_list<ByteView> fields) {
  Bytes joined;
  for (const ByteView field : fields) {
    append_u32_be(joined, field.size());
    joined += field;
  }
  return joined;
}

Bytes encrypt(ByteView key, ByteView context, ByteView plaintext) {
  Bytes sealed = random_bytes(kSaltBytes);
  append_aes_gcm(sealed, message_key_and_nonce(key, sealed), context, plaintext);
  return sealed;
}

std::optional<Bytes> decrypt(ByteView key, ByteView context, ByteView ciphertext) {
  if (ciphertext.size() < kSaltBytes) return std::nullopt;
  return open_aes_gcm(message_key_and_nonce(key, ciphertext.substr(0, kSaltBytes)), context,
                      ciphertext.substr(kSaltBytes));
}

}  // namespace tfaas::crypto
