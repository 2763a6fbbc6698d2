#include "enclave/dcap/endorsements.h"

#include "enclave/base/calendar.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/documents.h"
#include "enclave/dcap/flaw.h"
#include "enclave/dcap/verifier.h"

namespace tfaas::dcap {
namespace {

// As in Intel's verifier: the root may certify other keys, for other purposes.
constexpr std::string_view kTcbSignerName = "SGX TCB Signing";

// Verifies the parts of the collateral under one root, and notes the period of each.
class Endorser {
 public:
  Endorser(const Certificate& root, const Crl& root_crl, std::vector<Period>& periods)
      : root_(root), root_crl_(root_crl), periods_(periods) {}

  Result<> check_platform_not_revoked(const Certificate& pck, const Certificate& pck_ca,
                                      const proto::Collateral& collateral) {
    if (Result<> live = check_not_revoked(root_, root_crl_); !live) return live;
    if (Result<> live = check_not_revoked(pck_ca, root_crl_); !live) return live;
    Result<Certificate> signer = verify_signer("the PCK CRL", collateral.pck_crl_issuer_chain());
    if (!signer) return signer.failure();
    if (!is_same_authority(*signer, pck_ca)) return flaw("the PCK CRL is that of another authority");
    Result<Crl> crl = verify_crl("the PCK CRL", collateral.pck_crl(), *signer);
    if (!crl) return crl.failure();
    periods_.push_back(*crl);
    return check_not_revoked(pck, *crl);
  }

  template <typename Document>
  Result<> read(const std::string& item, ByteView json, ByteView signature, ByteView chain, Document& document) {
    if (Result<> genuine = verify_document(item, json, signature, chain); !genuine) return genuine;
    if (!parse_document(json, document)) return malformed(item);
    const std::optional<int64_t> from_s = parse_time(document.issue_date());
    const std::optional<int64_t> until_s = parse_time(document.next_update());
    if (!from_s || !until_s) return malformed(item);
    periods_.push_back({item, *from_s, *until_s});
    return Ok{};
  }

 private:
  Result<> verify_document(const std::string& item, ByteView json, ByteView signature, ByteView chain) {
    Result<Certificate> signer = verify_signer(item, chain);
    if (!signer) return signer.failure();
    if (Result<> fit = check_signs_data(*signer); !fit) return fit;
    if (signer->common_name.find(kTcbSignerName) == Bytes::npos) {
      return flaw(signer->item + " is not for TCB signing");
    }
    if (!crypto::verify_signature(signer->public_key, json, signature)) return flaw(item + "'s signature is wrong");
    return Ok{};
  }

  // The root itself must have certified the signer. A longer chain would let any platform judge itself.
  Result<Certificate> verify_signer(const std::string& item, ByteView pem) {
    auto chain = parse_chain(item + "'s issuer chain", pem, {item + "'s signer", item + "'s root"});
    if (!chain) return chain.failure();
    if (chain->back().der != root_.der) return flaw(item + " is under another root");
    chain->back().item = root_.item;
    if (const Result<> valid = verify_chain(*chain); !valid) return valid.failure();
    if (const Result<> live = check_not_revoked(chain->front(), root_crl_); !live) return live.failure();
    periods_.push_back(chain->front());
    return std::move(chain->front());
  }

  const Certificate& root_;
  const Crl& root_crl_;
  std::vector<Period>& periods_;
};

Result<> read_documents(Endorser& endorser, const proto::Collateral& collateral, Endorsements& out) {
  Result<> read = endorser.read("the TCB info", collateral.tcb_info(), collateral.tcb_info_signature(),
                                collateral.tcb_info_issuer_chain(), out.tcb_info);
  if (!read) return read;
  if (out.tcb_info.id() != "SGX" || out.tcb_info.version() != 3 || out.tcb_info.tcb_type() != 0) {
    return flaw("the TCB info is not for SGX in version 3");
  }
  if (from_document_hex(out.tcb_info.fmspc()) != out.platform.fmspc ||
      from_document_hex(out.tcb_info.pce_id()) != out.platform.pce_id) {
    return flaw("the TCB info is for another platform than this one, with FMSPC " + to_hex(out.platform.fmspc) +
                " and PCE " + to_hex(out.platform.pce_id));
  }
  read = endorser.read("the QE identity", collateral.qe_identity(), collateral.qe_identity_signature(),
                       collateral.qe_identity_issuer_chain(), out.qe_identity);
  if (!read) return read;
  if (out.qe_identity.id() != "QE" || out.qe_identity.version() != 2) {
    return flaw("the QE identity is not for SGX in version 2");
  }
  return Ok{};
}

}  // namespace

Result<Endorsements> verify_endorsements(ByteView pck_chain, const proto::Collateral& collateral,
                                         std::string_view trusted_root) {
  auto chain = parse_chain("the quote's certificate chain", pck_chain,
                           {"the PCK certificate", "the PCK CA", "the root certificate"});
  if (!chain) return chain.failure();
  const Certificate& pck = (*chain)[0];
  const Certificate& pck_ca = (*chain)[1];
  const Certificate& root = (*chain)[2];
  if (to_hex(crypto::sha256(root.der)) != trusted_root) {
    return flaw(trusted_root == kIntelRoot ? "the quote is not under Intel's root"
                                           : "the quote is not under this development root");
  }
  if (const Result<> valid = verify_chain(*chain); !valid) return valid.failure();
  if (const Result<> fit = check_signs_data(pck); !fit) return fit.failure();
  Result<CertifiedPlatform> platform = platform_of(pck);
  if (!platform) return platform.failure();
  Result<Crl> root_crl = verify_crl("the root CA CRL", collateral.root_ca_crl(), root);
  if (!root_crl) return root_crl.failure();

  Endorsements out{.pck_key = pck.public_key, .platform = *platform, .periods = {root, pck_ca, pck, *root_crl}};
  Endorser endorser(root, *root_crl, out.periods);
  if (const Result<> live = endorser.check_platform_not_revoked(pck, pck_ca, collateral); !live) return live.failure();
  if (const Result<> read = read_documents(endorser, collateral, out); !read) return read.failure();
  return out;
}

}  // namespace tfaas::dcap
