// The realm's certificate authority, for callers that do not attest. Its names are fixed when the realm
// is made, and are in its name constraints, so that trusting it never means trusting it for anyone else's.
// enclave/https/ has it. A lean realm has none, as all of its callers attest.
#pragma once

#include <string>
#include <vector>

#include "enclave/base/result.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// Fills in a new realm's names and CA certificate.
Result<> found_authority(proto::RealmSecrets& realm, const std::vector<std::string>& operator_names);
// Gives a new epoch an authority of its own, whose key no earlier runtime has. The earlier authority certifies it, so
// that callers who hold an earlier CA file are still served. False if `earlier` is malformed.
bool succeed_authority(proto::RealmSecrets& realm, const proto::RealmSecrets& earlier);

}  // namespace tfaas
