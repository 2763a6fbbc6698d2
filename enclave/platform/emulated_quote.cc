#include "enclave/platform/emulated_quote.h"

#include "enclave/crypto/certificate.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/platform/clock.h"

namespace tfaas {
namespace {

using crypto::Certificate;
using crypto::SigningKey;

Bytes little_endian(size_t value, size_t size_bytes) {
  Bytes bytes;
  for (size_t i = 0; i < size_bytes; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

Bytes quote_header() {
  constexpr size_t kVersion = 3;
  constexpr size_t kEcdsaP256 = 2;
  Bytes header = little_endian(kVersion, 2) + little_endian(kEcdsaP256, 2);
  // The rest stays zero, the vendor's id too: this is not Intel's quoting enclave, and does not say so.
  header.resize(48);
  return header;
}

Bytes report_body(ByteView measurement, ByteView report_data) {
  constexpr size_t kInitialised64Bit = 0b101;  // The bit between them is DEBUG.
  constexpr size_t kX87AndSse = 0b11;
  Bytes body(384, '\0');
  const auto put = [&](size_t offset, ByteView field) { body.replace(offset, field.size(), field); };
  put(48, little_endian(kInitialised64Bit, 8) + little_endian(kX87AndSse, 8));
  put(64, measurement);
  put(128, crypto::sha256("tfaas emulated signer"));
  put(320, report_data);
  return body;
}

SigningKey root_key(ByteView seed) { return SigningKey::derive(seed, "tfaas/1 development root"); }

Certificate issue(const std::string& role, const SigningKey& key, const std::string& constraints, X509* issuer,
                  const SigningKey& issuer_key) {
  const bool is_ca = constraints.starts_with("CA:TRUE");
  return crypto::issue_certificate(
      {.common_name = "tfaas development " + role + " (not hardware)",
       .key = key,
       .not_before_s = kReleaseUnixS,
       .extensions = {{NID_basic_constraints, "critical," + constraints},
                      {NID_key_usage, is_ca ? "critical,keyCertSign,cRLSign" : "critical,digitalSignature"}}},
      issuer, issuer_key);
}

std::string pck_chain(ByteView seed, const std::string& root_pem, const SigningKey& pck_key) {
  const SigningKey ca_key = SigningKey::derive(seed, "tfaas/1 development PCK CA");
  const Certificate ca = issue("PCK CA", ca_key, "CA:TRUE,pathlen:0", crypto::from_pem(root_pem).get(), root_key(seed));
  return crypto::to_pem(issue("PCK", pck_key, "CA:FALSE", ca.get(), ca_key)) + crypto::to_pem(ca) + root_pem;
}

}  // namespace

std::string make_development_root(ByteView seed) {
  const SigningKey key = root_key(seed);
  return crypto::to_pem(issue("root", key, "CA:TRUE,pathlen:1", nullptr, key));
}

bool is_development_root(ByteView seed, const std::string& root_pem) {
  const Certificate root = crypto::from_pem(root_pem);
  return root && crypto::attempt(X509_verify(root.get(), root_key(seed).get()) == 1);
}

Bytes make_emulated_quote(ByteView seed, const std::string& root_pem, ByteView measurement, ByteView report_data) {
  constexpr size_t kPckChain = 5;
  const SigningKey pck_key = SigningKey::derive(seed, "tfaas/1 development PCK");
  const SigningKey attestation_key = SigningKey::generate();
  const Bytes attestation_point = attestation_key.public_key().substr(1);
  const Bytes authentication = crypto::random_bytes(32);
  const Bytes qe_report =
      report_body(crypto::sha256("tfaas emulated quoting enclave"), crypto::sha256(attestation_point + authentication));
  const std::string chain = pck_chain(seed, root_pem, pck_key) + '\0';

  const Bytes signed_part = quote_header() + report_body(measurement, report_data);
  const Bytes proof = attestation_key.sign(signed_part) + attestation_point + qe_report + pck_key.sign(qe_report) +
                      little_endian(authentication.size(), 2) + authentication + little_endian(kPckChain, 2) +
                      little_endian(chain.size(), 4) + chain;
  return signed_part + little_endian(proof.size(), 4) + proof;
}

}  // namespace tfaas
