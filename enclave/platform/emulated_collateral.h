// What Intel would write of the emulated platform, in Intel's formats. Signing it is left to the caller.
#pragma once

#include "enclave/platform/emulated_quote.h"

namespace tfaas {

// Of the quoting enclave and of the emulated one.
Bytes emulated_mrsigner();

// DER, for the PCK certificate.
Bytes emulated_sgx_extension(ByteView platform_id);
// JSON, both.
std::string emulated_tcb_info(const EmulatedJudgement& judgement);
std::string emulated_qe_identity(const EmulatedJudgement& judgement);

}  // namespace tfaas
