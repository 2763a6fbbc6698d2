// Certificates and CRLs, as a library reads them: dcap/openssl/ or dcap/mbedtls/. chains.h has the rules.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "enclave/base/bytes.h"
#include "enclave/dcap/periods.h"

namespace tfaas::dcap {

inline constexpr const char* kSgxOid = "1.2.840.113741.1.13.1";

// `item` is the words that a refusal uses for it.
struct Certificate : Period {
  Bytes der;
  Bytes serial;
  Bytes subject;  // DER.
  Bytes common_name;
  // An uncompressed P-256 point.
  Bytes public_key;
  Bytes sgx_extension;
  bool is_ca = false;
  // Each is false unless its key usage says so.
  bool may_sign_data = false;
  bool may_sign_certificates = false;
  bool may_sign_crls = false;
  // Besides its basic constraints and its key usage.
  bool has_critical_extension = false;
};

struct Crl : Period {
  Bytes issuer;  // DER.
  std::vector<Bytes> serials;
  // Of its own, or of any entry.
  bool has_critical_extension = false;
};

// The DER of each.
std::vector<Bytes> pem_certificates(ByteView pem);
// Nothing unless it is signed with ECDSA and SHA-256, and a certificate unless it is of version 3 and for a P-256 key.
std::optional<Certificate> parse_certificate(ByteView bytes);
std::optional<Crl> parse_crl(ByteView bytes);

struct PathFlaw {
  size_t depth;
  // That authority may have none below it. Otherwise, the next did not sign that certificate.
  bool is_too_long = false;
};

// Nothing if the chain is one path, with all of its certificates, to the last. It ignores dates.
std::optional<PathFlaw> find_path_flaw(std::span<const Certificate> chain);

}  // namespace tfaas::dcap
