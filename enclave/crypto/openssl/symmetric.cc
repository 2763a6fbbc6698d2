#include "enclave/crypto/symmetric.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include <array>

#include "enclave/crypto/openssl/gcm.h"

namespace tfaas::crypto {
namespace {

OSSL_PARAM bytes_parameter(const char* name, ByteView value) {
  return OSSL_PARAM_construct_octet_string(name, const_cast<char*>(value.data()), value.size());
}

}  // namespace

void start_library() { OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr); }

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

void append_aes_gcm(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext) {
  Gcm().append_sealed(out, key_and_nonce, context, plaintext);
}

std::optional<Bytes> open_aes_gcm(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag) {
  return Gcm().open(key_and_nonce, context, ciphertext_and_tag);
}

std::string to_base64(ByteView bytes) {
  // OpenSSL ends it with a zero.
  std::string text((4 * ((bytes.size() + 2) / 3)) + 1, '\0');
  text.resize(
      static_cast<size_t>(EVP_EncodeBlock(writable_data(text), unsigned_data(bytes), static_cast<int>(bytes.size()))));
  return text;
}

}  // namespace tfaas::crypto
