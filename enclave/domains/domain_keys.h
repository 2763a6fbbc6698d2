// What the registry keeps for one provider's name, and how a request changes it.
#pragma once

#include <optional>

#include "enclave/domains/credentials.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// Installs the request's chain, or else makes a key if there is none and returns a certificate request for it.
// After a failure, `keys` is as it was.
Result<proto::Domain> apply_request(const proto::AddDomain& request, proto::DomainKeys& keys, Time now);

// Nothing until a chain is installed.
std::optional<Credentials> credentials_of(const proto::DomainKeys& keys);

}  // namespace tfaas
