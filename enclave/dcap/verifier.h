// Verifies SGX DCAP quotes, for hardware and emulation alike. sdk/attestation/ makes the same checks, in the same
// words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"
#include "tfaas/attestation.pb.h"

namespace tfaas::dcap {

// A root is named by the SHA-256 of its certificate's DER, in hex. This is "Intel SGX Root CA".
inline constexpr std::string_view kIntelRoot = "44a0196b2b99f889b8e149e95b807a350e7424964399e885a7cbb8ccfab674d3";

struct Report {
  Bytes mrenclave;
  Bytes mrsigner;
  uint16_t isv_prod_id = 0;
  uint16_t isv_svn = 0;
  Bytes misc_select;
  Bytes attributes;
  Bytes report_data;
};

// Under any root but Intel's, this is only what the holder of that root chose to say.
struct TcbVerdict {
  // As Intel spells it, such as "UpToDate" or "OutOfDate".
  std::string status;
  std::vector<std::string> advisory_ids;
  // The platform has the patches for all advisories up to this time.
  int64_t date_s = 0;
  // Which of Intel's rounds of judgement the status is from. Unlike a date, the host's clock has no say in it.
  uint32_t evaluation_data_number = 0;
};

struct VerifiedQuote {
  Report report;
  TcbVerdict tcb;
};

// Takes any bytes, and depends on nothing but its arguments. It refuses a debug enclave and a revoked TCB: whether to
// accept any other status is for the caller to decide. A failure's message is a clause that gives the cause.
Result<VerifiedQuote> verify_quote(ByteView quote, const proto::Collateral& collateral, std::string_view root,
                                   int64_t now_s);

}  // namespace tfaas::dcap
