// Times are in seconds since 1970.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "enclave/base/result.h"

namespace tfaas::dcap {

// When a certificate, a CRL or a signed document may be relied on. Both ends count.
struct Period {
  std::string item;
  int64_t from_s;
  int64_t until_s;
};

Result<> check_periods(std::span<const Period> periods, int64_t now_s);

}  // namespace tfaas::dcap
