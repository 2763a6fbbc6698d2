// HPKE (RFC 9180) in base mode, with P-256, HKDF-SHA256 and AES-256-GCM.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "enclave/base/bytes.h"

namespace tfaas::crypto {

struct HpkeMessage {
  Bytes encapsulated_key;
  Bytes ciphertext;
};

// Nothing if `public_key` is no key. It does not show who the sender is.
std::optional<HpkeMessage> hpke_seal(ByteView public_key, ByteView info, ByteView plaintext);

// The messages of one sender, which open only in the order in which they were sealed.
class HpkeReceiver {
 public:
  struct Native;

  explicit HpkeReceiver(std::shared_ptr<Native> context) : context_(std::move(context)) {}

  std::optional<Bytes> open(ByteView associated_data, ByteView ciphertext);
  [[nodiscard]] Bytes export_secret(ByteView label, size_t size_bytes) const;

 private:
  std::shared_ptr<Native> context_;
};

class HpkeRecipient {
 public:
  // The same key for the same seed, and a new one without.
  explicit HpkeRecipient(ByteView seed = {});

  [[nodiscard]] const Bytes& public_key() const { return public_key_; }
  // Nothing if `encapsulated_key` is no key.
  [[nodiscard]] std::optional<HpkeReceiver> accept(ByteView info, ByteView encapsulated_key) const;
  [[nodiscard]] std::optional<Bytes> open(ByteView info, const HpkeMessage& message) const {
    std::optional<HpkeReceiver> receiver = accept(info, message.encapsulated_key);
    return receiver ? receiver->open({}, message.ciphertext) : std::nullopt;
  }

 private:
  struct Native;

  std::shared_ptr<Native> key_;
  Bytes public_key_;
};

}  // namespace tfaas::crypto
