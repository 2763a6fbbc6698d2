// The layout of an SGX quote, versions 3 and 4, from appendix A of Intel's DCAP quote library references.
#pragma once

#include "enclave/dcap/verifier.h"

namespace tfaas::dcap {

// Its views point into the parsed bytes.
struct Quote {
  // The header and the enclave's report: what `signature` covers.
  ByteView signed_bytes;
  Report report;
  ByteView signature;
  // x then y, with no prefix.
  ByteView attestation_key;
  // The report of the quoting enclave (QE), which vouches for the attestation key.
  ByteView qe_report_bytes;
  Report qe_report;
  ByteView qe_signature;
  ByteView qe_authentication_data;
  // PEM: the platform's (PCK) certificate first, the root last.
  ByteView pck_chain;
};

// Checks the structure alone.
Result<Quote> parse_quote(ByteView bytes);

}  // namespace tfaas::dcap
