#include "enclave/crypto/record_keys.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

// It begins with the nonce.
constexpr size_t kRecordSaltBytes = 24;
constexpr size_t kRandomAheadBytes = 1536;

}  // namespace

Bytes RecordCipher::random_bytes(size_t count) {
  if (unused_random_.size() < count) unused_random_ = crypto::random_bytes(count + kRandomAheadBytes);
  Bytes taken = unused_random_.substr(unused_random_.size() - count);
  unused_random_.resize(unused_random_.size() - count);
  return taken;
}

Bytes RecordCipher::encrypt(ByteView context, ByteView plaintext) {
  Bytes sealed = random_bytes(kRecordSaltBytes);
  append_sealed(sealed, key_and_nonce_for(sealed), context, plaintext);
  return sealed;
}

std::optional<Bytes> RecordCipher::decrypt(ByteView context, ByteView ciphertext) {
  if (ciphertext.size() < kRecordSaltBytes + kTagBytes) return std::nullopt;
  return open(key_and_nonce_for(ciphertext.substr(0, kRecordSaltBytes)), context, ciphertext.substr(kRecordSaltBytes));
}

Bytes RecordCipher::key_and_nonce_for(ByteView salt) {
  return message_keys_.of(salt).append(salt.substr(0, kGcmNonceBytes));
}

}  // namespace tfaas::crypto
