#include "enclave/platform/emulated_quote.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/pck.h"
#include "enclave/platform/emulated_collateral.h"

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

Bytes report_body(const EmulatedEnclave& enclave) {
  constexpr size_t kInitialised64Bit = 0b101;
  constexpr size_t kDebug = 0b010;
  constexpr size_t kX87AndSse = 0b11;
  Bytes body(384, '\0');
  const auto put = [&](size_t offset, ByteView field) { body.replace(offset, field.size(), field); };
  put(48, little_endian(kInitialised64Bit | (enclave.is_debug ? kDebug : 0), 8) + little_endian(kX87AndSse, 8));
  put(64, enclave.measurement);
  put(128, emulated_mrsigner());
  put(320, enclave.report_data);
  return body;
}

SigningKey root_key(ByteView seed) { return SigningKey::derive(seed, "tfaas/1 development root"); }

Certificate issue(const std::string& role, const SigningKey& key, const std::string& constraints, X509* issuer,
                  const SigningKey& issuer_key, std::vector<std::pair<std::string, Bytes>> encoded_extensions = {}) {
  const bool is_ca = constraints.starts_with("CA:TRUE");
  return crypto::issue_certificate(
      {.common_name = "tfaas development " + role + " (not hardware)",
       .key = key,
       .not_before_s = kReleaseUnixS,
       .extensions = {{NID_basic_constraints, "critical," + constraints},
                      {NID_key_usage, is_ca ? "critical,keyCertSign,cRLSign" : "critical,digitalSignature"}},
       .encoded_extensions = std::move(encoded_extensions)},
      issuer, issuer_key);
}

Bytes issue_crl(X509* issuer, const SigningKey& key, const EmulatedJudgement& judgement, X509* revoked = nullptr) {
  using crypto::must;
  using Date = crypto::Owned<ASN1_TIME, ASN1_TIME_free>;
  const Date issued(must(ASN1_TIME_set(nullptr, judgement.issued_s)));
  const Date expires(must(ASN1_TIME_set(nullptr, judgement.expires_s)));
  const crypto::Owned<X509_CRL, X509_CRL_free> crl(must(X509_CRL_new()));
  must(X509_CRL_set_version(crl.get(), X509_CRL_VERSION_2) == 1);
  must(X509_CRL_set_issuer_name(crl.get(), X509_get_subject_name(issuer)) == 1);
  must(X509_CRL_set1_lastUpdate(crl.get(), issued.get()) == 1);
  must(X509_CRL_set1_nextUpdate(crl.get(), expires.get()) == 1);
  if (revoked != nullptr) {
    X509_REVOKED* entry = must(X509_REVOKED_new());
    must(X509_CRL_add0_revoked(crl.get(), entry) == 1);
    must(X509_REVOKED_set_serialNumber(entry, X509_get_serialNumber(revoked)) == 1);
    must(X509_REVOKED_set_revocationDate(entry, issued.get()) == 1);
  }
  must(X509_CRL_sign(crl.get(), key.get(), EVP_sha256()) > 0);
  return crypto::der_of<i2d_X509_CRL>(crl.get());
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

EmulatedQuoter::EmulatedQuoter(ByteView seed, std::string root_pem, ByteView cpu)
    : root_pem_(std::move(root_pem)),
      root_{root_key(seed), crypto::from_pem(root_pem_)},
      pck_ca_{SigningKey::derive(seed, "tfaas/1 development PCK CA")},
      pck_{SigningKey::derive(seed, "tfaas/1 development PCK")},
      tcb_signer_{SigningKey::derive(seed, "tfaas/1 development TCB signer")} {
  pck_ca_.certificate = issue("PCK CA", pck_ca_.key, "CA:TRUE,pathlen:0", root_.certificate.get(), root_.key);
  pck_.certificate =
      issue("PCK", pck_.key, "CA:FALSE", pck_ca_.certificate.get(), pck_ca_.key,
            {{dcap::kSgxOid,
              emulated_sgx_extension(crypto::derive(seed, crypto::transcript({"tfaas/1 emulated CPU", cpu}), 16))}});
  tcb_signer_.certificate = issue("SGX TCB Signing", tcb_signer_.key, "CA:FALSE", root_.certificate.get(), root_.key);
}

Bytes EmulatedQuoter::quote(const EmulatedEnclave& enclave) const {
  constexpr size_t kPckChain = 5;
  const SigningKey attestation_key = SigningKey::generate();
  const Bytes attestation_point = attestation_key.public_key().substr(1);
  const Bytes authentication = crypto::random_bytes(32);
  const Bytes qe_report = report_body({.measurement = crypto::sha256("tfaas emulated quoting enclave"),
                                       .report_data = crypto::sha256(attestation_point + authentication)});
  const std::string chain = crypto::to_pem(pck_.certificate) + crypto::to_pem(pck_ca_.certificate) + root_pem_ + '\0';

  const Bytes signed_part = quote_header() + report_body(enclave);
  const Bytes proof = attestation_key.sign(signed_part) + attestation_point + qe_report + pck_.key.sign(qe_report) +
                      little_endian(authentication.size(), 2) + authentication + little_endian(kPckChain, 2) +
                      little_endian(chain.size(), 4) + chain;
  return signed_part + little_endian(proof.size(), 4) + proof;
}

proto::Collateral EmulatedQuoter::collateral(const EmulatedJudgement& judgement) const {
  proto::Collateral collateral;
  collateral.set_root_ca_crl(issue_crl(root_.certificate.get(), root_.key, judgement));
  X509* revoked = judgement.is_pck_revoked ? pck_.certificate.get() : nullptr;
  collateral.set_pck_crl(issue_crl(pck_ca_.certificate.get(), pck_ca_.key, judgement, revoked));
  collateral.set_pck_crl_issuer_chain(crypto::to_pem(pck_ca_.certificate) + root_pem_);

  const std::string signer_chain = crypto::to_pem(tcb_signer_.certificate) + root_pem_;
  collateral.set_tcb_info(emulated_tcb_info(judgement));
  collateral.set_tcb_info_signature(tcb_signer_.key.sign(collateral.tcb_info()));
  collateral.set_tcb_info_issuer_chain(signer_chain);
  collateral.set_qe_identity(emulated_qe_identity(judgement));
  collateral.set_qe_identity_signature(tcb_signer_.key.sign(collateral.qe_identity()));
  collateral.set_qe_identity_issuer_chain(signer_chain);
  return collateral;
}

std::string EmulatedQuoter::root() const {
  return to_hex(crypto::sha256(crypto::der_of<i2d_X509>(root_.certificate.get())));
}

}  // namespace tfaas
