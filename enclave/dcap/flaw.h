#pragma once

#include <string>
#include <utility>

#include "enclave/base/result.h"

namespace tfaas::dcap {

// `reason` has no capital and no full stop. It never quotes text that a stranger chose.
inline Failure flaw(std::string reason) { return unauthorized(std::move(reason)); }
inline Failure malformed(const std::string& item) { return flaw(item + " is malformed"); }

}  // namespace tfaas::dcap
