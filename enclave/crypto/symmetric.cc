#include "enclave/crypto/symmetric.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include <array>

#include "enclave/crypto/openssl.h"

namespace tfaas::crypto {
namespace {

constexpr size_t kSaltBytes = 24;

using Cipher = Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

Bytes message_key_and_nonce(ByteView key, ByteView salt) {
  return derive(key, transcript({"tfaas/1 message key", salt}), kKeyBytes + kGcmNonceBytes);
}

// Runs AES-256-GCM over `input`, up to but not including the tag.
Cipher run_cipher(bool encrypts, ByteView key_and_nonce, ByteView context, ByteView input, unsigned char* output) {
  const unsigned char* message_key = unsigned_data(key_and_nonce);
  Cipher cipher(must(EVP_CIPHER_CTX_new()));
  int length = 0;
  must(EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, message_key, message_key + kKeyBytes,
                         encrypts ? 1 : 0) == 1);
  must(EVP_CipherUpdate(cipher.get(), nullptr, &length, unsigned_data(context), static_cast<int>(context.size())) == 1);
  must(EVP_CipherUpdate(cipher.get(), output, &length, unsigned_data(input), static_cast<int>(input.size())) == 1);
  return cipher;
}

OSSL_PARAM bytes_parameter(const char* name, ByteView value) {
  return OSSL_PARAM_construct_octet_string(name, const_cast<char*>(value.data()), value.size());
}

}  // namespace

Bytes random_bytes(size_t count) {
  Bytes bytes(count, '\0');
  must(RAND_bytes_ex(nullptr, writable_data(bytes), count, 0) == 1);
  return bytes;
}

Bytes sha256(ByteView data) {
  Bytes digest(kHashBytes, '\0');
  must(EVP_Digest(data.data(), data.size(), writable_data(digest), nullptr, EVP_sha256(), nullptr) == 1);
  return digest;
}

Bytes hmac_sha256(ByteView key, ByteView data) {
  Bytes mac(kHashBytes, '\0');
  must(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_data(data), data.size(),
            writable_data(mac), nullptr));
  return mac;
}

bool is_same_mac(ByteView left, ByteView right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

Bytes derive(ByteView secret, ByteView label, size_t size_bytes, ByteView salt) {
  const Owned<EVP_KDF, EVP_KDF_free> hkdf(must(EVP_KDF_fetch(nullptr, "HKDF", nullptr)));
  const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(must(EVP_KDF_CTX_new(hkdf.get())));
  std::string digest = "SHA256";
  const std::array parameters{OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest.data(), 0),
                              bytes_parameter(OSSL_KDF_PARAM_KEY, secret), bytes_parameter(OSSL_KDF_PARAM_INFO, label),
                              salt.empty() ? OSSL_PARAM_construct_end() : bytes_parameter(OSSL_KDF_PARAM_SALT, salt),
                              OSSL_PARAM_construct_end()};
  Bytes key(size_bytes, '\0');
  must(EVP_KDF_derive(context.get(), writable_data(key), key.size(), parameters.data()) == 1);
  return key;
}

Bytes transcript(std::initializer_list<ByteView> fields) {
  Bytes joined;
  for (const ByteView field : fields) {
    append_u32_be(joined, field.size());
    joined += field;
  }
  return joined;
}

void append_aes_gcm(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext) {
  const size_t start = out.size();
  out.resize(start + plaintext.size() + kTagBytes);
  unsigned char* body = writable_data(out) + start;
  unsigned char* tag = body + plaintext.size();
  const Cipher cipher = run_cipher(true, key_and_nonce, context, plaintext, body);
  int length = 0;
  must(EVP_CipherFinal_ex(cipher.get(), tag, &length) == 1);
  must(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag) == 1);
}

Bytes encrypt(ByteView key, ByteView context, ByteView plaintext) {
  Bytes sealed = random_bytes(kSaltBytes);
  append_aes_gcm(sealed, message_key_and_nonce(key, sealed), context, plaintext);
  return sealed;
}

std::optional<Bytes> decrypt(ByteView key, ByteView context, ByteView ciphertext) {
  if (ciphertext.size() < kSaltBytes + kTagBytes) return std::nullopt;
  const ByteView body = ciphertext.substr(kSaltBytes, ciphertext.size() - kSaltBytes - kTagBytes);
  Bytes tag(ciphertext.substr(kSaltBytes + body.size()));
  Bytes plaintext(body.size(), '\0');
  const Cipher cipher = run_cipher(false, message_key_and_nonce(key, ciphertext.substr(0, kSaltBytes)), context, body,
                                   writable_data(plaintext));
  must(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()) == 1);
  int length = 0;
  if (!attempt(EVP_CipherFinal_ex(cipher.get(), writable_data(tag), &length) == 1)) return std::nullopt;
  return plaintext;
}

}  // namespace tfaas::crypto
