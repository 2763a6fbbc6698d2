#include "enclave/platform/emulated_quote.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/pck.h"
#include "enclave/platform/emulated_collateral.h"

namespace tfaas {
namespace {

using crypto::Party;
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

Party make_party(const std::string& role, ByteView seed, ByteView label) {
  return {"tfaas development " + role + " (not hardware)", SigningKey::derive(seed, label)};
}

Party make_root(ByteView seed) { return make_party("root", seed, "tfaas/1 development root"); }

// PEM. With a `path_length`, it is an authority's.
std::string issue(const Party& subject, const Party& issuer, std::optional<char> path_length, ByteView extension = {}) {
  constexpr ByteView kSignsCertificatesAndCrls = "\x01\x06";
  constexpr ByteView kSignsData = "\x07\x80";
  const Bytes constraints = path_length ? der::write(der::kBoolean, "\xff") + der::integer(Bytes(1, *path_length)) : "";
  const Bytes usage = der::write(der::kBitString, path_length ? kSignsCertificatesAndCrls : kSignsData);
  const Bytes extensions = crypto::write_extension("2.5.29.19", der::sequence(constraints), true) +
                           crypto::write_extension("2.5.29.15", usage, true).append(extension);
  return crypto::certificate_to_pem(crypto::write_certificate(subject, issuer, kReleaseUnixS, extensions));
}

}  // namespace

std::string make_development_root(ByteView seed) {
  const Party root = make_root(seed);
  return issue(root, root, 1);
}

bool is_development_root(ByteView seed, const std::string& root_pem) {
  const std::vector<Bytes> certificates = dcap::pem_certificates(root_pem);
  return !certificates.empty() && crypto::is_signed_by(certificates.front(), make_root(seed).key.public_key());
}

EmulatedQuoter::EmulatedQuoter(ByteView seed, std::string root_pem, ByteView cpu)
    : root_pem_(std::move(root_pem)),
      root_(make_root(seed)),
      pck_ca_(make_party("PCK CA", seed, "tfaas/1 development PCK CA")),
      pck_(make_party("PCK", seed, "tfaas/1 development PCK")),
      tcb_signer_(make_party("SGX TCB Signing", seed, "tfaas/1 development TCB signer")) {
  const Bytes platform_id = crypto::derive(seed, crypto::transcript({"tfaas/1 emulated CPU", cpu}), 16);
  const Bytes extension = crypto::write_extension(dcap::kSgxOid, emulated_sgx_extension(platform_id), false);
  pck_ca_chain_ = issue(pck_ca_, root_, 0) + root_pem_;
  pck_chain_ = issue(pck_, pck_ca_, std::nullopt, extension) + pck_ca_chain_;
  tcb_signer_chain_ = issue(tcb_signer_, root_, std::nullopt) + root_pem_;
}

Bytes EmulatedQuoter::quote(const EmulatedEnclave& enclave) const {
  constexpr size_t kPckChain = 5;
  const SigningKey attestation_key = SigningKey::generate();
  const Bytes attestation_point = attestation_key.public_key().substr(1);
  const Bytes authentication = crypto::random_bytes(32);
  const Bytes qe_report = report_body({.measurement = crypto::sha256("tfaas emulated quoting enclave"),
                                       .report_data = crypto::sha256(attestation_point + authentication)});
  const std::string chain = pck_chain_ + '\0';

  const Bytes signed_part = quote_header() + report_body(enclave);
  const Bytes proof = attestation_key.sign(signed_part) + attestation_point + qe_report + pck_.key.sign(qe_report) +
                      little_endian(authentication.size(), 2) + authentication + little_endian(kPckChain, 2) +
                      little_endian(chain.size(), 4) + chain;
  return signed_part + little_endian(proof.size(), 4) + proof;
}

proto::Collateral EmulatedQuoter::collateral(const EmulatedJudgement& judgement) const {
  proto::Collateral collateral;
  const Party* revoked = judgement.is_pck_revoked ? &pck_ : nullptr;
  collateral.set_root_ca_crl(crypto::write_crl(root_, judgement.issued_s, judgement.expires_s, nullptr));
  collateral.set_pck_crl(crypto::write_crl(pck_ca_, judgement.issued_s, judgement.expires_s, revoked));
  collateral.set_pck_crl_issuer_chain(pck_ca_chain_);
  collateral.set_tcb_info(emulated_tcb_info(judgement));
  collateral.set_tcb_info_signature(tcb_signer_.key.sign(collateral.tcb_info()));
  collateral.set_tcb_info_issuer_chain(tcb_signer_chain_);
  collateral.set_qe_identity(emulated_qe_identity(judgement));
  collateral.set_qe_identity_signature(tcb_signer_.key.sign(collateral.qe_identity()));
  collateral.set_qe_identity_issuer_chain(tcb_signer_chain_);
  return collateral;
}

std::string EmulatedQuoter::root() const { return to_hex(crypto::sha256(dcap::pem_certificates(root_pem_).at(0))); }

}  // namespace tfaas
