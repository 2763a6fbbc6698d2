// Runs on OpenSSL and on Mbed TLS. The answers are those of Node's crypto and of hpke-js.
#include <gtest/gtest.h>

#include "enclave/crypto/hpke.h"
#include "enclave/crypto/plain_certificate.h"
#include "enclave/crypto/sha256_stream.h"

namespace tfaas::crypto {
namespace {

class SuiteTest : public testing::Test {
 protected:
  static Bytes hex(std::string_view text) { return from_hex(text).value(); }
  static Bytes damaged(Bytes bytes) {
    bytes.back() ^= 1;
    return bytes;
  }
};

TEST_F(SuiteTest, HashesAndDerives) {
  Sha256Stream stream;
  stream.add("a");
  EXPECT_EQ(stream.hash(), sha256("a"));
  stream.add("bc");
  EXPECT_EQ(to_hex(stream.hash()), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(to_hex(hmac_sha256("key", "data")), "5031fe3d989c6d1537a013fa6e739da23463fdaec3b70137d828e36ace221bd0");
  EXPECT_EQ(to_hex(derive("secret", "label", 40, "salt")),
            "2ac4369f525996f8de13731f56224f34df0e4c96caa93bfdeccf237b5039c8dbd1f1b243ccae4fe2");
  EXPECT_TRUE(is_same_mac("ab", "ab"));
  EXPECT_FALSE(is_same_mac("ab", "ac") || is_same_mac("ab", "abc"));
  EXPECT_EQ(to_base64("tfaas") + to_base64(""), "dGZhYXM=");
}

TEST_F(SuiteTest, OpensOnlyWhatWasSealedForThatContext) {
  const Bytes key(kKeyBytes + kGcmNonceBytes, 'k');
  Bytes sealed;
  append_aes_gcm(sealed, key, "context", "text");
  EXPECT_EQ(to_hex(sealed), "e5f40f1ba86afbbd6cd1680bb4582dd478aa003a");
  EXPECT_EQ(open_aes_gcm(key, "context", sealed), "text");
  EXPECT_FALSE(open_aes_gcm(key, "another", sealed) || open_aes_gcm(key, "context", damaged(sealed)));
  EXPECT_EQ(decrypt("key", "", encrypt("key", "", "")), "");
  EXPECT_FALSE(decrypt("key", "", Bytes(30, 'x')));
}

TEST_F(SuiteTest, SignsWithTheKeyThatASecretGives) {
  const SigningKey key = SigningKey::derive("secret", "label");
  const Bytes signature =
      hex("46a820fec7c49706f053bc9def1b466307bcb0cba712ce0c27eeeaa50a2ec4678b67f08c8a9de85b"
          "7860efd494667f1ef568e05cc77a677ed72ee1c88522ff39");
  EXPECT_EQ(to_hex(key.public_key()),
            "0471e0f82f581360ace0373118ca90929f0712da3fd930d9e5ba3779625c365bed588b6e0695004b"
            "cd9facf9579c251a84cbc32420967e29d951c5ad26fe79ff4b");
  EXPECT_TRUE(verify_signature(key.public_key(), "message", signature));
  EXPECT_TRUE(verify_signature(key.public_key(), "other", key.sign("other")));
  for (const Bytes& wrong : {damaged(signature), signature + 'x', Bytes(64, '\0'), Bytes()})
    EXPECT_FALSE(verify_signature(key.public_key(), "message", wrong));
  for (const Bytes& wrong : {damaged(key.public_key()), '\x02' + key.public_key().substr(1, 32), Bytes()})
    EXPECT_FALSE(is_public_key(wrong));
}

TEST_F(SuiteTest, SpeaksHpke) {
  const HpkeRecipient recipient(Bytes(32, 's'));
  EXPECT_EQ(to_hex(recipient.public_key()),
            "04f4efb4e0e44492e268d53aa8c2dca6e3e02ab871f2fe1b7e36f3fa472da92d18389a21cc992bc1"
            "bda87f5e9166682444da080bf4f8da06c4e60b400fef8c3f58");
  const Bytes encapsulated_key =
      hex("041af3e8903ad611532990cb3f19ef4e2b98f94be037bf960b98260636b0567f435200a88d81b9f3"
          "3dc9d864f509a4db030173b12e6a0604a8a45561bc99c11e80");
  const Bytes second = hex("89555fe052f3da2103e06135f8cd8cf8d5a860");
  HpkeReceiver receiver = recipient.accept("info", encapsulated_key).value();
  EXPECT_FALSE(receiver.open("final", second));
  EXPECT_EQ(receiver.open("", hex("9b2cae709eb694a68ea22d50ccd278991537e9")), "one");
  EXPECT_EQ(receiver.open("final", second), "two");
  EXPECT_EQ(to_hex(receiver.export_secret("label", 16)), "9a57f76782e3b651a15910e265782748");
  EXPECT_FALSE(recipient.accept("info", damaged(encapsulated_key)));

  const HpkeMessage message = hpke_seal(recipient.public_key(), "info", "text").value();
  EXPECT_EQ(recipient.open("info", message), "text");
  EXPECT_FALSE(recipient.open("other", message) || HpkeRecipient().open("info", message));
  EXPECT_FALSE(hpke_seal(damaged(recipient.public_key()), "info", "text"));
}

TEST_F(SuiteTest, KnowsWhoSignedACertificate) {
  const Party issuer{"issuer", SigningKey::generate()};
  const Party subject{"subject", SigningKey::generate()};
  const Bytes certificate = write_certificate(subject, issuer, 0);
  EXPECT_TRUE(is_signed_by(certificate, issuer.key.public_key()));
  EXPECT_FALSE(is_signed_by(certificate, subject.key.public_key()));
  for (const Bytes& wrong : {damaged(certificate), certificate.substr(0, certificate.size() - 1), Bytes()})
    EXPECT_FALSE(is_signed_by(wrong, issuer.key.public_key()));
}

}  // namespace
}  // namespace tfaas::crypto
