// In place of enclave/dcap/verifier.cc. No fuzzer could forge a peer's signatures, so that would only slow the build.
#include "enclave/dcap/verifier.h"

namespace tfaas::dcap {

Result<VerifiedQuote> verify_quote(ByteView, const proto::Collateral&, std::string_view, int64_t) {
  return bad_input("the fuzzers have no peer");
}

}  // namespace tfaas::dcap
