#pragma once

#include <optional>

#include "enclave/crypto/openssl/openssl.h"

namespace tfaas::crypto {

// AES-256-GCM, set up once for any number of keys. As append_aes_gcm() and open_aes_gcm().
class Gcm {
 public:
  Gcm();

  void append_sealed(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext);
  std::optional<Bytes> open(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag);

 private:
  // Up to but not including the tag.
  void run(bool encrypts, ByteView key_and_nonce, ByteView context, ByteView input, unsigned char* output);

  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher_{must(EVP_CIPHER_CTX_new())};
};

}  // namespace tfaas::crypto
