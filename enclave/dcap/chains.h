// Certificate paths and revocation, on OpenSSL. Dates are left to the caller, who gets each item's period.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "enclave/crypto/certificate.h"
#include "enclave/dcap/periods.h"

namespace tfaas::dcap {

// `item` is the words that a refusal uses for it.
struct Certificate : Period {
  crypto::Certificate x509;
  Bytes der;
  // An uncompressed P-256 point.
  Bytes public_key;
};

struct Crl : Period {
  crypto::Owned<X509_CRL, X509_CRL_free> x509;
};

// Parses a chain that has one certificate for each of `items`, the root last.
Result<std::vector<Certificate>> parse_chain(const std::string& name, ByteView pem,
                                             std::initializer_list<std::string> items);
// The last certificate is taken on trust.
Result<> verify_chain(std::span<const Certificate> chain);
// For the end of a chain, whose key signs a report or a document.
Result<> check_signs_data(const Certificate& certificate);

Result<Crl> verify_crl(const std::string& item, ByteView der, const Certificate& issuer);
// `crl` is that of the certificate's issuer.
Result<> check_not_revoked(const Certificate& certificate, const Crl& crl);

// A renewed certificate is the same authority.
bool is_same_authority(const Certificate& a, const Certificate& b);
ByteView common_name_of(const Certificate& certificate);
ByteView bytes_of(const ASN1_STRING* string);

}  // namespace tfaas::dcap
