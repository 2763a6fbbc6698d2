// Mbed TLS has no set-up that is worth keeping.
#include "enclave/crypto/record_keys.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {

struct Mac::Context {
  Bytes key;
};
struct RecordCipher::Context {};

Mac::Mac(ByteView key) : context_(std::make_unique<Context>(Bytes(key))) {}
Mac::~Mac() = default;
Bytes Mac::of(ByteView data) { return hmac_sha256(context_->key, data); }

RecordCipher::RecordCipher(ByteView key) : message_keys_(key) {}
RecordCipher::~RecordCipher() = default;

void RecordCipher::append_sealed(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext) {
  append_aes_gcm(out, key_and_nonce, context, plaintext);
}

std::optional<Bytes> RecordCipher::open(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag) {
  return open_aes_gcm(key_and_nonce, context, ciphertext_and_tag);
}

}  // namespace tfaas::crypto
