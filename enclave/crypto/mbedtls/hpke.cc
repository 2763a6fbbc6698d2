// Mbed TLS has HPKE's parts, but not HPKE. This joins them as RFC 9180 says, and suite_test.cc holds it to OpenSSL's.
#include "enclave/crypto/hpke.h"

#include <stdexcept>

#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::crypto {
namespace {

using namespace std::string_view_literals;

// Section 4: the two labelled functions, under one suite's id.
struct Labelled {
  [[nodiscard]] Bytes extract(ByteView salt, ByteView label, ByteView input) const {
    return hmac_sha256(salt, Bytes(prefix).append(label).append(input));
  }
  [[nodiscard]] Bytes expand(ByteView key, ByteView label, ByteView info, size_t size_bytes) const {
    Bytes length;
    append_u32_be(length, size_bytes);
    return hkdf_expand(key, length.substr(2).append(prefix).append(label).append(info), size_bytes);
  }

  ByteView prefix;
};

constexpr Labelled kKem{"HPKE-v1KEM\x00\x10"sv};
constexpr Labelled kSuite{"HPKE-v1HPKE\x00\x10\x00\x01\x00\x02"sv};

// Section 7.1.3.
std::unique_ptr<MbedKey> derive_key_pair(ByteView seed) {
  const Bytes key = kKem.extract({}, "dkp_prk", seed);
  for (int counter = 0; counter < 256; ++counter) {
    const Bytes scalar = kKem.expand(key, "candidate", Bytes(1, static_cast<char>(counter)), kKeyBytes);
    if (auto pair = std::make_unique<MbedKey>(kP256Pair, PSA_ALG_ECDH, scalar); *pair) return pair;
  }
  throw std::runtime_error("Mbed TLS takes no key for HPKE");
}

// Section 4.1. `both_keys` are the sender's and then the recipient's. Nothing if `peer` is no key.
std::optional<Bytes> agree(const MbedKey& own, ByteView peer, ByteView both_keys) {
  if (!is_public_key(peer)) return std::nullopt;
  Bytes shared(kKeyBytes, '\0');
  size_t shared_bytes = 0;
  const MbedLock lock;
  must_succeed(psa_raw_key_agreement(PSA_ALG_ECDH, own.id(), unsigned_data(peer), peer.size(), writable_data(shared),
                                     shared.size(), &shared_bytes));
  return kKem.expand(kKem.extract({}, "eae_prk", shared), "shared_secret", both_keys, kKeyBytes);
}

}  // namespace

// Section 5.1, in base mode.
struct HpkeReceiver::Native {
  Native(ByteView shared_secret, ByteView info) {
    const Bytes context = '\0' + kSuite.extract({}, "psk_id_hash", {}) + kSuite.extract({}, "info_hash", info);
    const Bytes secret = kSuite.extract(shared_secret, "secret", {});
    first_key_and_nonce =
        kSuite.expand(secret, "key", context, kKeyBytes) + kSuite.expand(secret, "base_nonce", context, kGcmNonceBytes);
    exporter_secret = kSuite.expand(secret, "exp", context, kHashBytes);
  }

  Bytes first_key_and_nonce;
  Bytes exporter_secret;
  uint64_t sequence = 0;
};

struct HpkeRecipient::Native : std::unique_ptr<MbedKey> {};

std::optional<HpkeMessage> hpke_seal(ByteView public_key, ByteView info, ByteView plaintext) {
  const std::unique_ptr<MbedKey> ephemeral = derive_key_pair(random_bytes(kKeyBytes));
  HpkeMessage message{.encapsulated_key = ephemeral->public_key()};
  const std::optional<Bytes> secret = agree(*ephemeral, public_key, message.encapsulated_key + Bytes(public_key));
  if (!secret) return std::nullopt;
  append_aes_gcm(message.ciphertext, HpkeReceiver::Native(*secret, info).first_key_and_nonce, {}, plaintext);
  return message;
}

HpkeRecipient::HpkeRecipient(ByteView seed)
    : key_(std::make_shared<Native>(derive_key_pair(seed.empty() ? random_bytes(kKeyBytes) : Bytes(seed)))),
      public_key_((*key_)->public_key()) {}

std::optional<HpkeReceiver> HpkeRecipient::accept(ByteView info, ByteView encapsulated_key) const {
  const std::optional<Bytes> secret = agree(**key_, encapsulated_key, Bytes(encapsulated_key) + public_key_);
  if (!secret) return std::nullopt;
  return HpkeReceiver(std::make_shared<HpkeReceiver::Native>(*secret, info));
}

std::optional<Bytes> HpkeReceiver::open(ByteView associated_data, ByteView ciphertext) {
  Bytes key_and_nonce = context_->first_key_and_nonce;
  for (size_t place = 0; place < sizeof(uint64_t); ++place)
    writable_data(key_and_nonce)[key_and_nonce.size() - 1 - place] ^=
        static_cast<uint8_t>(context_->sequence >> (8 * place));
  std::optional<Bytes> plaintext = open_aes_gcm(key_and_nonce, associated_data, ciphertext);
  if (plaintext) ++context_->sequence;
  return plaintext;
}

Bytes HpkeReceiver::export_secret(ByteView label, size_t size_bytes) const {
  return kSuite.expand(context_->exporter_secret, "sec", label, size_bytes);
}

}  // namespace tfaas::crypto
