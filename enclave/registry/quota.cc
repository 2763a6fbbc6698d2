#include "enclave/registry/quota.h"

#include <algorithm>

namespace tfaas {
namespace {

Result<> check_growth(const std::string& unit, uint64_t limit, uint64_t before, uint64_t after) {
  if (after <= std::max(limit, before)) return Ok{};
  return too_large("This would give you " + std::to_string(after) + " " + unit + " on this host, and your quota is " +
                   std::to_string(limit) + ". Delete a function, or ask the operator for more.");
}

}  // namespace

Result<proto::Quota> quota_of(const proto::Admission& admission, const std::string& provider) {
  const std::string next_step = ". Ask them to run `tfaas host allow " + provider + "`.";
  if (std::ranges::count(admission.denied_providers(), provider) > 0) {
    return unauthorized("This host's operator has denied the provider " + provider + next_step);
  }
  if (const auto own = admission.providers().find(provider); own != admission.providers().end()) return own->second;
  if (admission.has_others()) return admission.others();
  return unauthorized("This host's operator has not admitted the provider " + provider + next_step);
}

Result<> check_quota(const proto::Admission& admission, const std::string& provider, const proto::ProviderUsage& before,
                     const proto::ProviderUsage& after) {
  // Asked again, as the operator may have denied the provider while its change waited.
  auto quota = quota_of(admission, provider);
  if (!quota) return quota.failure();
  auto counted = check_growth("functions", quota->max_functions(), before.function_count(), after.function_count());
  if (!counted) return counted;
  return check_growth("bytes of code, config, source maps, secrets, certificates and room for recorded calls",
                      quota->max_bytes(), before.size_bytes(), after.size_bytes());
}

}  // namespace tfaas
