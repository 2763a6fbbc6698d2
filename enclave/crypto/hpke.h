// HPKE (RFC 9180) in base mode, for one message, with P-256, HKDF-SHA256 and AES-256-GCM. OpenSSL does all of it.
#pragma once

#include <openssl/evp.h>

#include <optional>

#include "enclave/base/bytes.h"
#include "enclave/crypto/openssl.h"

namespace tfaas::crypto {

struct HpkeMessage {
  Bytes encapsulated_key;
  Bytes ciphertext;
};

// Nothing if `public_key` is no key. It does not show who the sender is.
std::optional<HpkeMessage> hpke_seal(ByteView public_key, ByteView info, ByteView plaintext);

// A new key.
class HpkeRecipient {
 public:
  HpkeRecipient();

  [[nodiscard]] const Bytes& public_key() const { return public_key_; }
  [[nodiscard]] std::optional<Bytes> open(ByteView info, const HpkeMessage& message) const;

 private:
  Owned<EVP_PKEY, EVP_PKEY_free> key_;
  Bytes public_key_;
};

}  // namespace tfaas::crypto
