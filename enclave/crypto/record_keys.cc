#include "enclave/crypto/record_keys.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <array>

#include "enclave/crypto/openssl.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

// It begins with the nonce.
constexpr size_t kRecordSaltBytes = 24;
constexpr size_t kRandomAheadBytes = 1536;

}  // namespace

struct Mac::Context : Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> {};
struct RecordCipher::Context : Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> {};

Mac::~Mac() = default;
RecordCipher::~RecordCipher() = default;

Mac::Mac(ByteView key) : context_(std::make_unique<Context>()) {
  const Owned<EVP_MAC, EVP_MAC_free> hmac(must(EVP_MAC_fetch(nullptr, "HMAC", nullptr)));
  context_->reset(must(EVP_MAC_CTX_new(hmac.get())));
  std::string digest = "SHA256";
  const std::array parameters{OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                              OSSL_PARAM_construct_end()};
  must(EVP_MAC_init(context_->get(), unsigned_data(key), key.size(), parameters.data()) == 1);
}

Bytes Mac::of(ByteView data) {
  Bytes mac(kHashBytes, '\0');
  size_t length = 0;
  // Without a key, it starts over with the one that it has.
  must(EVP_MAC_init(context_->get(), nullptr, 0, nullptr) == 1);
  must(EVP_MAC_update(context_->get(), unsigned_data(data), data.size()) == 1);
  must(EVP_MAC_final(context_->get(), writable_data(mac), &length, mac.size()) == 1);
  return mac;
}

RecordCipher::RecordCipher(ByteView key) : message_keys_(key), context_(std::make_unique<Context>()) {
  context_->reset(must(EVP_CIPHER_CTX_new()));
  must(EVP_CipherInit_ex(context_->get(), EVP_aes_256_gcm(), nullptr, nullptr, nullptr, 1) == 1);
}

Bytes RecordCipher::random_bytes(size_t count) {
  if (unused_random_.size() < count) unused_random_ = crypto::random_bytes(count + kRandomAheadBytes);
  Bytes taken = unused_random_.substr(unused_random_.size() - count);
  unused_random_.resize(unused_random_.size() - count);
  return taken;
}

void RecordCipher::run(bool encrypts, ByteView salt, ByteView context, ByteView input, unsigned char* output) {
  EVP_CIPHER_CTX* cipher = context_->get();
  const Bytes key = message_keys_.of(salt);
  int length = 0;
  must(EVP_CipherInit_ex(cipher, nullptr, nullptr, unsigned_data(key), unsigned_data(salt), encrypts ? 1 : 0) == 1);
  must(EVP_CipherUpdate(cipher, nullptr, &length, unsigned_data(context), static_cast<int>(context.size())) == 1);
  must(EVP_CipherUpdate(cipher, output, &length, unsigned_data(input), static_cast<int>(input.size())) == 1);
}

Bytes RecordCipher::encrypt(ByteView context, ByteView plaintext) {
  Bytes sealed = random_bytes(kRecordSaltBytes);
  sealed.resize(kRecordSaltBytes + plaintext.size() + kTagBytes);
  unsigned char* body = writable_data(sealed) + kRecordSaltBytes;
  unsigned char* tag = body + plaintext.size();
  run(true, ByteView(sealed).substr(0, kRecordSaltBytes), context, plaintext, body);
  int length = 0;
  must(EVP_CipherFinal_ex(context_->get(), tag, &length) == 1);
  must(EVP_CIPHER_CTX_ctrl(context_->get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag) == 1);
  return sealed;
}

std::optional<Bytes> RecordCipher::decrypt(ByteView context, ByteView ciphertext) {
  if (ciphertext.size() < kRecordSaltBytes + kTagBytes) return std::nullopt;
  const ByteView body = ciphertext.substr(kRecordSaltBytes, ciphertext.size() - kRecordSaltBytes - kTagBytes);
  Bytes tag(ciphertext.substr(kRecordSaltBytes + body.size()));
  Bytes plaintext(body.size(), '\0');
  run(false, ciphertext.substr(0, kRecordSaltBytes), context, body, writable_data(plaintext));
  must(EVP_CIPHER_CTX_ctrl(context_->get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1);
  int length = 0;
  if (!attempt(EVP_CipherFinal_ex(context_->get(), writable_data(tag), &length) == 1)) return std::nullopt;
  return plaintext;
}

}  // namespace tfaas::crypto
