// Times are in seconds since 1970.
#pragma once

#include <openssl/types.h>

#include <cstdint>
#include <optional>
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

// ISO 8601, both.
std::string format_time(int64_t time_s);
std::optional<int64_t> parse_time(const std::string& text);
std::optional<int64_t> parse_time(const ASN1_TIME* time);

}  // namespace tfaas::dcap
