// The realm's suite: SHA-256, HKDF and AES-GCM, from OpenSSL or, in the lean enclave, from Mbed TLS.
#pragma once

#include <initializer_list>
#include <optional>

#include "enclave/base/bytes.h"

namespace tfaas::crypto {

inline constexpr size_t kKeyBytes = 32;
inline constexpr size_t kHashBytes = 32;
inline constexpr size_t kGcmNonceBytes = 12;
inline constexpr size_t kTagBytes = 16;

// Before any other use. The library then reads no configuration.
void start_library();

Bytes random_bytes(size_t count);
Bytes sha256(ByteView data);
Bytes hmac_sha256(ByteView key, ByteView data);
// In a time that depends only on their lengths.
bool is_same_mac(ByteView left, ByteView right);
Bytes derive(ByteView secret, ByteView label, size_t size_bytes = kKeyBytes, ByteView salt = {});

// Joins a label and fields so that no two different lists give the same bytes.
Bytes transcript(std::initializer_list<ByteView> fields);

// Appends the ciphertext and its tag. `key_and_nonce` must never be used again.
void append_aes_gcm(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext);
std::optional<Bytes> open_aes_gcm(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag);

// Each message gets a key of its own, from a random salt, so that no count of messages wears a key out.
Bytes encrypt(ByteView key, ByteView context, ByteView plaintext);
std::optional<Bytes> decrypt(ByteView key, ByteView context, ByteView ciphertext);

std::string to_base64(ByteView bytes);

}  // namespace tfaas::crypto
