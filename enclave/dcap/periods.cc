#include "enclave/dcap/periods.h"

#include <absl/time/time.h>
#include <openssl/asn1.h>

#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {

Result<> check_periods(std::span<const Period> periods, int64_t now_s) {
  for (const auto& [item, from_s, until_s] : periods) {
    if (now_s < from_s) return flaw(item + " is not valid until " + format_time(from_s));
    if (now_s > until_s) return flaw(item + " expired on " + format_time(until_s));
  }
  return Ok{};
}

std::string format_time(int64_t time_s) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time_s), absl::UTCTimeZone());
}

std::optional<int64_t> parse_time(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return std::nullopt;
  if (time == absl::InfiniteFuture() || time == absl::InfinitePast()) return std::nullopt;
  return absl::ToUnixSeconds(time);
}

std::optional<int64_t> parse_time(const ASN1_TIME* time) {
  std::tm fields{};
  // OpenSSL takes null for the present.
  if (time == nullptr || ASN1_TIME_to_tm(time, &fields) != 1) return std::nullopt;
  return absl::ToUnixSeconds(absl::FromTM(fields, absl::UTCTimeZone()));
}

}  // namespace tfaas::dcap
