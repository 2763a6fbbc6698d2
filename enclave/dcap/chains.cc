#include "enclave/dcap/chains.h"

#include <algorithm>

#include "enclave/crypto/plain_certificate.h"
#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {
namespace {

Failure unknown_extension(const Period& holder) { return flaw(holder.item + " has an unknown critical extension"); }

Failure not_signed_by(const Period& holder, const Certificate& issuer) {
  return flaw(holder.item + " is not signed by " + issuer.item);
}

}  // namespace

Result<std::vector<Certificate>> parse_chain(const std::string& name, ByteView pem,
                                             std::initializer_list<std::string> items) {
  const std::vector<Bytes> blocks = pem_certificates(pem);
  if (blocks.size() != items.size()) {
    return flaw(name + " has length " + std::to_string(blocks.size()) + ", not " + std::to_string(items.size()));
  }
  std::vector<Certificate> chain;
  for (const std::string& item : items) {
    std::optional<Certificate> certificate = parse_certificate(blocks[chain.size()]);
    if (!certificate) return malformed(item);
    certificate->item = item;
    chain.push_back(std::move(*certificate));
  }
  return chain;
}

Result<> verify_chain(std::span<const Certificate> chain) {
  for (const Certificate& certificate : chain) {
    if (certificate.has_critical_extension) return unknown_extension(certificate);
  }
  for (const Certificate& issuer : chain.subspan(1)) {
    if (!issuer.is_ca) return flaw(issuer.item + " is not a certificate authority");
    if (!issuer.may_sign_certificates) return flaw(issuer.item + " may not sign certificates");
  }
  for (size_t i = 0; i + 1 < chain.size(); ++i) {
    if (chain[i].subject == chain[i + 1].subject) return flaw(chain[i].item + " is its own issuer");
  }
  // A shorter path would leave out the authority whose CRL is consulted.
  const std::optional<PathFlaw> found = find_path_flaw(chain);
  if (!found) return Ok{};
  if (found->is_too_long) return flaw(chain[found->depth].item + " may have no authority below it");
  const size_t blamed = std::min(found->depth, chain.size() - 2);
  return not_signed_by(chain[blamed], chain[blamed + 1]);
}

Result<> check_signs_data(const Certificate& certificate) {
  if (!certificate.is_ca && certificate.may_sign_data) return Ok{};
  return flaw(certificate.item + " may not sign data");
}

Result<Crl> verify_crl(const std::string& item, ByteView bytes, const Certificate& issuer) {
  std::optional<Crl> crl = parse_crl(bytes);
  if (!crl) return malformed(item);
  crl->item = item;
  if (!issuer.may_sign_crls) return flaw(issuer.item + " may not sign CRLs");
  if (crl->issuer != issuer.subject || !crypto::is_signed_by(bytes, issuer.public_key))
    return not_signed_by(*crl, issuer);
  // A critical extension would mark a partial list, or entries of another issuer's.
  if (crl->has_critical_extension) return unknown_extension(*crl);
  return std::move(*crl);
}

Result<> check_not_revoked(const Certificate& certificate, const Crl& crl) {
  if (std::ranges::count(crl.serials, certificate.serial) == 0) return Ok{};
  return flaw(certificate.item + " is revoked");
}

bool is_same_authority(const Certificate& a, const Certificate& b) {
  return a.subject == b.subject && a.public_key == b.public_key;
}

}  // namespace tfaas::dcap
