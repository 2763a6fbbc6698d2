// A lean realm has no certificate authority and no domains, as it serves no HTTPS.
#include "enclave/identity/authority.h"
#include "enclave/registry/registry.h"

namespace tfaas {
namespace {

Failure no_domains() {
  return bad_input("The lean engine serves no HTTPS, and so has no domains. Use a host with --engine v8.");
}

}  // namespace

Result<> found_authority(proto::RealmSecrets&, const std::vector<std::string>& operator_names) {
  if (operator_names.empty()) return Ok{};
  return bad_input("the lean engine serves no HTTPS, and so takes no --tls-name. Leave it out.");
}

bool succeed_authority(proto::RealmSecrets&, const proto::RealmSecrets&) { return true; }

// NOLINTBEGIN(performance-unnecessary-value-param): registry_domains.cc needs them so.
Task<Result<proto::Domain>> Registry::add_domain(std::string, proto::AddDomain) { co_return no_domains(); }
Task<Result<>> Registry::remove_domain(std::string, std::string) { co_return no_domains(); }
Task<Result<proto::DomainList>> Registry::list_domains(std::string, std::string) { co_return proto::DomainList(); }
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace tfaas
