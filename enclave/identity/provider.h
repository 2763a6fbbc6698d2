#pragma once

#include <optional>
#include <string>

#include "enclave/base/bytes.h"
#include "tfaas/channel.pb.h"

namespace tfaas {

std::string provider_id_of(ByteView public_key);

// If the key made this proof, for this realm and on this very connection: the provider whose key it claims to be.
std::optional<std::string> authenticate(const proto::Authenticate& proof, std::string_view realm, ByteView exporter);

}  // namespace tfaas
