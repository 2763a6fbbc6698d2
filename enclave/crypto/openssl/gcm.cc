#include "enclave/crypto/openssl/gcm.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {

Gcm::Gcm() { must(EVP_CipherInit_ex(cipher_.get(), EVP_aes_256_gcm(), nullptr, nullptr, nullptr, 1) == 1); }

void Gcm::run(bool encrypts, ByteView key_and_nonce, ByteView context, ByteView input, unsigned char* output) {
  EVP_CIPHER_CTX* cipher = cipher_.get();
  const unsigned char* key = unsigned_data(key_and_nonce);
  int length = 0;
  must(EVP_CipherInit_ex(cipher, nullptr, nullptr, key, key + kKeyBytes, encrypts ? 1 : 0) == 1);
  must(EVP_CipherUpdate(cipher, nullptr, &length, unsigned_data(context), static_cast<int>(context.size())) == 1);
  must(EVP_CipherUpdate(cipher, output, &length, unsigned_data(input), static_cast<int>(input.size())) == 1);
}

void Gcm::append_sealed(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext) {
  const size_t start = out.size();
  out.resize(start + plaintext.size() + kTagBytes);
  unsigned char* body = writable_data(out) + start;
  unsigned char* tag = body + plaintext.size();
  run(true, key_and_nonce, context, plaintext, body);
  int length = 0;
  must(EVP_CipherFinal_ex(cipher_.get(), tag, &length) == 1);
  must(EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag) == 1);
}

std::optional<Bytes> Gcm::open(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag) {
  if (ciphertext_and_tag.size() < kTagBytes) return std::nullopt;
  const ByteView body = ciphertext_and_tag.substr(0, ciphertext_and_tag.size() - kTagBytes);
  Bytes tag(ciphertext_and_tag.substr(body.size()));
  Bytes plaintext(body.size(), '\0');
  run(false, key_and_nonce, context, body, writable_data(plaintext));
  must(EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1);
  int length = 0;
  if (!attempt(EVP_CipherFinal_ex(cipher_.get(), writable_data(tag), &length) == 1)) return std::nullopt;
  return plaintext;
}

}  // namespace tfaas::crypto
