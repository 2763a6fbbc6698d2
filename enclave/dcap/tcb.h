// Judges how well patched a platform and its quoting enclave (QE) are, by the rules of Intel's quote verification
// library.
#pragma once

#include "enclave/dcap/endorsements.h"
#include "enclave/dcap/verifier.h"

namespace tfaas::dcap {

Result<TcbVerdict> judge_tcb(const Endorsements& endorsements, const Report& qe);

}  // namespace tfaas::dcap
