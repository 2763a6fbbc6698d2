// The keys of stored records, set up once: for a short record, OpenSSL's set-up costs several times the work itself.
// For one thread at a time.
#pragma once

#include <openssl/evp.h>

#include <optional>

#include "enclave/base/bytes.h"
#include "enclave/crypto/openssl.h"

namespace tfaas::crypto {

// HMAC-SHA-256 under one key.
class Mac {
 public:
  explicit Mac(ByteView key);
  Bytes of(ByteView data);

 private:
  Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> context_;
};

// AES-256-GCM. Each message gets a key of its own, the HMAC of a random salt, so no count of messages wears a key out.
class RecordCipher {
 public:
  explicit RecordCipher(ByteView key);

  Bytes encrypt(ByteView context, ByteView plaintext);
  std::optional<Bytes> decrypt(ByteView context, ByteView ciphertext);
  // A few, out of those that were drawn ahead.
  Bytes random_bytes(size_t count);

 private:
  void run(bool encrypts, ByteView salt, ByteView context, ByteView input, unsigned char* output);

  Mac message_keys_;
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher_;
  Bytes unused_random_;
};

}  // namespace tfaas::crypto
