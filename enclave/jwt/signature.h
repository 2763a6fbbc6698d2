// The signatures of RFC 7518 and 8037 that use public keys. There is no "none", and no HMAC.
#pragma once

#include "enclave/base/bytes.h"
#include "tfaas/manifest.pb.h"

namespace tfaas::jwt {

bool is_algorithm(std::string_view name);
// The key decides which algorithms it verifies, and a JWT only chooses among those.
bool fits(const proto::Jwk& key, std::string_view algorithm);
// Takes anything for all four.
bool verify_signature(const proto::Jwk& key, std::string_view algorithm, ByteView message, ByteView signature);

}  // namespace tfaas::jwt
