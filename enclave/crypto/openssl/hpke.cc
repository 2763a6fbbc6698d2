#include "enclave/crypto/hpke.h"

#include <openssl/hpke.h>

#include "enclave/crypto/openssl/openssl.h"

namespace tfaas::crypto {
namespace {

using HpkeContext = Owned<OSSL_HPKE_CTX, OSSL_HPKE_CTX_free>;

constexpr OSSL_HPKE_SUITE kHpkeSuite{OSSL_HPKE_KEM_ID_P256, OSSL_HPKE_KDF_ID_HKDF_SHA256,
                                     OSSL_HPKE_AEAD_ID_AES_GCM_256};

HpkeContext new_hpke_context(int role) {
  return HpkeContext(must(OSSL_HPKE_CTX_new(OSSL_HPKE_MODE_BASE, kHpkeSuite, role, nullptr, nullptr)));
}

}  // namespace

struct HpkeReceiver::Native : HpkeContext {};
struct HpkeRecipient::Native : Owned<EVP_PKEY, EVP_PKEY_free> {};

std::optional<HpkeMessage> hpke_seal(ByteView public_key, ByteView info, ByteView plaintext) {
  size_t key_bytes = OSSL_HPKE_get_public_encap_size(kHpkeSuite);
  size_t ciphertext_bytes = OSSL_HPKE_get_ciphertext_size(kHpkeSuite, plaintext.size());
  HpkeMessage message{Bytes(key_bytes, '\0'), Bytes(ciphertext_bytes, '\0')};
  const HpkeContext context = new_hpke_context(OSSL_HPKE_ROLE_SENDER);
  if (!attempt(OSSL_HPKE_encap(context.get(), writable_data(message.encapsulated_key), &key_bytes,
                               unsigned_data(public_key), public_key.size(), unsigned_data(info), info.size()) == 1)) {
    return std::nullopt;
  }
  must(OSSL_HPKE_seal(context.get(), writable_data(message.ciphertext), &ciphertext_bytes, nullptr, 0,
                      unsigned_data(plaintext), plaintext.size()) == 1);
  return message;
}

HpkeRecipient::HpkeRecipient(ByteView seed) : public_key_(OSSL_HPKE_get_public_encap_size(kHpkeSuite), '\0') {
  size_t key_bytes = public_key_.size();
  EVP_PKEY* key = nullptr;
  must(OSSL_HPKE_keygen(kHpkeSuite, writable_data(public_key_), &key_bytes, &key,
                        seed.empty() ? nullptr : unsigned_data(seed), seed.size(), nullptr, nullptr) == 1);
  key_ = std::make_shared<Native>();
  key_->reset(key);
}

std::optional<HpkeReceiver> HpkeRecipient::accept(ByteView info, ByteView encapsulated_key) const {
  HpkeContext context = new_hpke_context(OSSL_HPKE_ROLE_RECEIVER);
  if (!attempt(OSSL_HPKE_decap(context.get(), unsigned_data(encapsulated_key), encapsulated_key.size(), key_->get(),
                               unsigned_data(info), info.size()) == 1)) {
    return std::nullopt;
  }
  return HpkeReceiver(std::make_shared<HpkeReceiver::Native>(std::move(context)));
}

std::optional<Bytes> HpkeReceiver::open(ByteView associated_data, ByteView ciphertext) {
  Bytes plaintext(ciphertext.size(), '\0');
  size_t plaintext_bytes = plaintext.size();
  if (!attempt(OSSL_HPKE_open(context_->get(), writable_data(plaintext), &plaintext_bytes,
                              unsigned_data(associated_data), associated_data.size(), unsigned_data(ciphertext),
                              ciphertext.size()) == 1)) {
    return std::nullopt;
  }
  plaintext.resize(plaintext_bytes);
  return plaintext;
}

Bytes HpkeReceiver::export_secret(ByteView label, size_t size_bytes) const {
  Bytes secret(size_bytes, '\0');
  must(OSSL_HPKE_export(context_->get(), writable_data(secret), secret.size(), unsigned_data(label), label.size()) ==
       1);
  return secret;
}

}  // namespace tfaas::crypto
