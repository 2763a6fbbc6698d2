// The keys of stored records, set up once: for a short record, OpenSSL's set-up costs several times the work itself.
// For one thread at a time.
#pragma once

#include <memory>
#include <optional>

#include "enclave/base/bytes.h"

namespace tfaas::crypto {

// HMAC-SHA-256 under one key.
class Mac {
 public:
  explicit Mac(ByteView key);
  ~Mac();
  Bytes of(ByteView data);

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

// AES-256-GCM. Each message gets a key of its own, the HMAC of a random salt, so no count of messages wears a key out.
class RecordCipher {
 public:
  explicit RecordCipher(ByteView key);
  ~RecordCipher();

  Bytes encrypt(ByteView context, ByteView plaintext);
  std::optional<Bytes> decrypt(ByteView context, ByteView ciphertext);
  // A few, out of those that were drawn ahead.
  Bytes random_bytes(size_t count);

 private:
  struct Context;

  Bytes key_and_nonce_for(ByteView salt);
  // As append_aes_gcm() and open_aes_gcm().
  void append_sealed(Bytes& out, ByteView key_and_nonce, ByteView context, ByteView plaintext);
  std::optional<Bytes> open(ByteView key_and_nonce, ByteView context, ByteView ciphertext_and_tag);

  Mac message_keys_;
  std::unique_ptr<Context> context_;
  Bytes unused_random_;
};

}  // namespace tfaas::crypto
