#include "enclave/dcap/periods.h"

#include "enclave/base/calendar.h"
#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {

Result<> check_periods(std::span<const Period> periods, int64_t now_s) {
  for (const auto& [item, from_s, until_s] : periods) {
    if (now_s < from_s) return flaw(item + " is not valid until " + format_time(from_s));
    if (now_s > until_s) return flaw(item + " expired on " + format_time(until_s));
  }
  return Ok{};
}

}  // namespace tfaas::dcap
