#include "enclave/dcap/verifier.h"

#include "enclave/crypto/signing_key.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/endorsements.h"
#include "enclave/dcap/flaw.h"
#include "enclave/dcap/quote.h"
#include "enclave/dcap/tcb.h"

namespace tfaas::dcap {
namespace {

Result<> check_signatures(const Quote& quote, ByteView pck_key) {
  if (!crypto::verify_signature(pck_key, quote.qe_report_bytes, quote.qe_signature)) {
    return flaw("the quoting enclave's report is not signed by the platform's key");
  }
  const Bytes binding = crypto::sha256(Bytes(quote.attestation_key).append(quote.qe_authentication_data));
  if (quote.qe_report.report_data != binding + Bytes(32, '\0')) {
    return flaw("the quoting enclave does not vouch for the key that signed the quote");
  }
  if (!crypto::verify_signature(Bytes("\x04").append(quote.attestation_key), quote.signed_bytes, quote.signature)) {
    return flaw("the quote's signature is wrong");
  }
  return Ok{};
}

bool is_debug(const Report& report) { return (static_cast<uint8_t>(report.attributes[0]) & 0b10U) != 0; }

}  // namespace

Result<VerifiedQuote> verify_quote(ByteView bytes, const proto::Collateral& collateral, std::string_view root,
                                   int64_t now_s) {
  Result<Quote> quote = parse_quote(bytes);
  if (!quote) return quote.failure();
  Result<Endorsements> endorsements = verify_endorsements(quote->pck_chain, collateral, root);
  if (!endorsements) return endorsements.failure();
  if (const Result<> current = check_periods(endorsements->periods, now_s); !current) return current.failure();
  if (const Result<> genuine = check_signatures(*quote, endorsements->pck_key); !genuine) return genuine.failure();
  if (is_debug(quote->report) || is_debug(quote->qe_report)) {
    return flaw("the quote is from a debug enclave, which its operator can read");
  }
  Result<TcbVerdict> tcb = judge_tcb(*endorsements, quote->qe_report);
  if (!tcb) return tcb.failure();
  return VerifiedQuote{.report = quote->report, .tcb = *tcb};
}

}  // namespace tfaas::dcap
