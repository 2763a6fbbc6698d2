// HPKE (RFC 9180) in base mode, with P-256, HKDF-SHA256 and AES-256-GCM. OpenSSL does all of it.
#pragma once

#include <openssl/evp.h>
#include <openssl/hpke.h>

#include <optional>
#include <utility>

#include "enclave/base/bytes.h"
#include "enclave/crypto/openssl.h"

namespace tfaas::crypto {

struct HpkeMessage {
  Bytes encapsulated_key;
  Bytes ciphertext;
};

// Nothing if `public_key` is no key. It does not show who the sender is.
std::optional<HpkeMessage> hpke_seal(ByteView public_key, ByteView info, ByteView plaintext);

using HpkeContext = Owned<OSSL_HPKE_CTX, OSSL_HPKE_CTX_free>;

// The messages of one sender, which open only in the order in which they were sealed.
class HpkeReceiver {
 public:
  explicit HpkeReceiver(HpkeContext context) : context_(std::move(context)) {}

  std::optional<Bytes> open(ByteView associated_data, ByteView ciphertext);
  [[nodiscard]] Bytes export_secret(ByteView label, size_t size_bytes) const;

 private:
  HpkeContext context_;
};

class HpkeRecipient {
 public:
  // The same key for the same seed, and a new one without.
  explicit HpkeRecipient(ByteView seed = {});

  [[nodiscard]] const Bytes& public_key() const { return public_key_; }
  // Nothing if `encapsulated_key` is no key.
  [[nodiscard]] std::optional<HpkeReceiver> accept(ByteView info, ByteView encapsulated_key) const;
  [[nodiscard]] std::optional<Bytes> open(ByteView info, const HpkeMessage& message) const;

 private:
  Owned<EVP_PKEY, EVP_PKEY_free> key_;
  Bytes public_key_;
};

}  // namespace tfaas::crypto
