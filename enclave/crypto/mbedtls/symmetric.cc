#include "enclave/crypto/symmetric.h"

#include <mbedtls/base64.h>

extern "C" {
#include <mbedtls/constant_time.h>
}

#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/crypto/sha256_stream.h"

namespace tfaas::crypto {

void start_library() { must_succeed(psa_crypto_init()); }

Bytes sha256(ByteView data) {
  Sha256Stream stream;
  stream.add(data);
  return stream.hash();
}

Bytes hmac_sha256(ByteView key, ByteView data) {
  constexpr psa_algorithm_t kHmac = PSA_ALG_HMAC(PSA_ALG_SHA_256);
  // HMAC pads a key with zeros, and the library takes no empty one.
  const MbedKey imported(PSA_KEY_TYPE_HMAC, kHmac, key.empty() ? ByteView("\0", 1) : key);
  Bytes mac(kHashBytes, '\0');
  size_t mac_bytes = 0;
  const MbedLock lock;
  must_succeed(psa_mac_compute(imported.id(), kHmac, unsigned_data(data), data.size(), writable_data(mac), mac.size(),
                               &mac_bytes));
  return mac;
}

bool is_same_mac(ByteView left, ByteView right) {
  return left.size() == right.size() && mbedtls_ct_memcmp(left.data(), right.data(), left.size()) == 0;
}

Bytes hkdf_expand(ByteView key, ByteView info, size_t size_bytes) {
  const MbedLock lock;
  psa_key_derivation_operation_t hkdf = psa_key_derivation_operation_init();
  Bytes output(size_bytes, '\0');
  must_succeed(psa_key_derivation_setup(&hkdf, PSA_ALG_HKDF_EXPAND(PSA_ALG_SHA_256)));
  must_succeed(psa_key_derivation_input_bytes(&hkdf, PSA_KEY_DERIVATION_INPUT_SECRET, unsigned_data(key), key.size()));
  must_succeed(psa_key_derivation_input_bytes(&hkdf, PSA_KEY_DERIVATION_INPUT_INFO, unsigned_data(info), info.size()));
  must_succeed(psa_key_derivation_output_bytes(&hkdf, writable_data(output), output.size()));
  must_succeed(psa_key_derivation_abort(&hkdf));
  return output;
}

Bytes derive(ByteView secret, ByteView label, size_t size_bytes, ByteView salt) {
  return hkdf_expand(hmac_sha256(salt, secret), label, size_bytes);
}

void append_aes_gcm(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext) {
  const MbedKey key(PSA_KEY_TYPE_AES, PSA_ALG_GCM, key_and_nonce.substr(0, kKeyBytes));
  const size_t start = out.size();
  size_t sealed_bytes = plaintext.size() + kTagBytes;
  out.resize(start + sealed_bytes);
  const MbedLock lock;
  must_succeed(psa_aead_encrypt(key.id(), PSA_ALG_GCM, unsigned_data(key_and_nonce) + kKeyBytes, kGcmNonceBytes,
                                unsigned_data(context), context.size(), unsigned_data(plaintext), plaintext.size(),
                                writable_data(out) + start, sealed_bytes, &sealed_bytes));
}

std::optional<Bytes> open_aes_gcm(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag) {
  if (ciphertext_and_tag.size() < kTagBytes) return std::nullopt;
  const MbedKey key(PSA_KEY_TYPE_AES, PSA_ALG_GCM, key_and_nonce.substr(0, kKeyBytes));
  Bytes plaintext(ciphertext_and_tag.size() - kTagBytes, '\0');
  size_t plaintext_bytes = 0;
  const MbedLock lock;
  const psa_status_t status =
      psa_aead_decrypt(key.id(), PSA_ALG_GCM, unsigned_data(key_and_nonce) + kKeyBytes, kGcmNonceBytes,
                       unsigned_data(context), context.size(), unsigned_data(ciphertext_and_tag),
                       ciphertext_and_tag.size(), writable_data(plaintext), plaintext.size(), &plaintext_bytes);
  if (status == PSA_ERROR_INVALID_SIGNATURE) return std::nullopt;
  must_succeed(status);
  return plaintext;
}

std::string to_base64(ByteView bytes) {
  // The library ends it with a zero.
  std::string text((4 * ((bytes.size() + 2) / 3)) + 1, '\0');
  size_t length = 0;
  must_succeed(mbedtls_base64_encode(writable_data(text), text.size(), &length, unsigned_data(bytes), bytes.size()));
  text.resize(length);
  return text;
}

}  // namespace tfaas::crypto
