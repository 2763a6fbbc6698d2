#include "enclave/registry/tenancy.h"

namespace tfaas {
namespace {

Failure not_a_tenant(const std::string& tenants, const std::string& id) {
  return unauthorized("This realm is for " + describe_tenants(tenants) + ", and cannot hold " + id +
                      ". Use another host.");
}

}  // namespace

Result<> RealmTenancy::check_provider(const std::string& provider) const {
  if (tenants.empty() || provider_of(tenants) == provider) return Ok{};
  return not_a_tenant(tenants, "functions of the provider " + provider);
}

Result<> RealmTenancy::check_function(const Function& function) const {
  const std::string provider(provider_of(function.id));
  if (tenants == function.id || (tenants.empty() && is_for_development)) return Ok{};
  if (!tenants.empty() && tenants != provider) return not_a_tenant(tenants, function.id);

  const proto::Tenancy demand = function.manifest.tenancy();
  if (demand == proto::TENANCY_SHARED || (demand == proto::TENANCY_PROVIDER && tenants == provider)) return Ok{};
  const bool is_dedicated = demand == proto::TENANCY_DEDICATED;
  return bad_input(function.id + " has the tenancy \"" + (is_dedicated ? "dedicated" : "provider") +
                   "\", and this realm is for " + describe_tenants(tenants) +
                   ". Deploy it to a host that was made with `tfaas host init --tenant " +
                   (is_dedicated ? function.id : provider) + "`.");
}

}  // namespace tfaas
