#include "enclave/crypto/record_keys.h"

#include <openssl/core_names.h>

#include <array>

#include "enclave/crypto/openssl/gcm.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {

struct Mac::Context : Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> {};
struct RecordCipher::Context : Gcm {};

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

RecordCipher::RecordCipher(ByteView key) : message_keys_(key), context_(std::make_unique<Context>()) {}

void RecordCipher::append_sealed(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext) {
  context_->append_sealed(out, key_and_nonce, context, plaintext);
}

std::optional<Bytes> RecordCipher::open(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag) {
  return context_->open(key_and_nonce, context, ciphertext_and_tag);
}

}  // namespace tfaas::crypto
