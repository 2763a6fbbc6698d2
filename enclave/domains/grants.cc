#include "enclave/domains/grants.h"

#include <algorithm>

#include "enclave/http/message.h"
#include "enclave/identity/names.h"

namespace tfaas {

std::string hostname_of(std::string_view authority) {
  const std::string_view host = authority.substr(0, authority.find(':'));
  return to_lower_case(host.substr(0, host.find_last_not_of(". \t") + 1));
}

void Grants::replace(const proto::Admission& admission) {
  providers_.clear();
  for (const auto& [hostname, provider] : admission.domains()) {
    if (check_name(hostname) && is_provider_id(provider)) providers_[hostname] = provider;
  }
}

std::string_view Grants::provider_of(std::string_view hostname) const {
  const auto found = providers_.find(hostname);
  return found == providers_.end() ? std::string_view() : found->second;
}

Result<> Grants::check(const std::string& provider, const std::string& hostname) const {
  if (auto named = check_name(hostname); !named) return named;
  if (!provider.empty() && provider_of(hostname) == provider) return Ok{};
  return unauthorized("This host's operator has not granted you " + hostname + ". Ask them to run `tfaas host allow " +
                      provider + " --domain " + hostname + "`.");
}

Result<> Grants::check_name(const std::string& hostname) const {
  // However an IPv4 address is spelled, its last part starts with a digit.
  if (!is_host_name(hostname) || hostname[hostname.rfind('.') + 1] < 'a')
    return bad_input("A domain is a host name in lower case, such as app.example.com, and not an address.");
  if (std::ranges::count(realm_names_, hostname) > 0)
    return bad_input(hostname + " is one of the realm's own names, which all providers share. Use another name.");
  return Ok{};
}

}  // namespace tfaas
