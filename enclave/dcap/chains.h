// Certificate paths and revocation. Dates are left to the caller, who gets each item's period.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "enclave/dcap/x509.h"

namespace tfaas::dcap {

// Parses a chain that has one certificate for each of `items`, the root last.
Result<std::vector<Certificate>> parse_chain(const std::string& name, ByteView pem,
                                             std::initializer_list<std::string> items);
// The last certificate is taken on trust.
Result<> verify_chain(std::span<const Certificate> chain);
// For the end of a chain, whose key signs a report or a document.
Result<> check_signs_data(const Certificate& certificate);

Result<Crl> verify_crl(const std::string& item, ByteView bytes, const Certificate& issuer);
// `crl` is that of the certificate's issuer.
Result<> check_not_revoked(const Certificate& certificate, const Crl& crl);

// A renewed certificate is the same authority.
bool is_same_authority(const Certificate& a, const Certificate& b);

}  // namespace tfaas::dcap
