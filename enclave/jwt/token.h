// A JWT in compact form (RFC 7515 and 7519), and all checks on it but that of its signature.
#pragma once

#include <optional>
#include <vector>

#include "enclave/base/bytes.h"
#include "tfaas/manifest.pb.h"

namespace tfaas::jwt {

using Keys = google::protobuf::RepeatedPtrField<proto::Jwk>;

struct Token {
  std::string algorithm;
  std::string key_id;
  size_t signed_bytes = 0;  // From its start.
  Bytes signature;
  std::string claims;
  std::string subject;
  double expires_at_s = 0;
  double not_before_s = 0;
};

// Nothing unless it is well formed, has an expiry, and says that it is from this issuer and for this audience.
std::optional<Token> read_token(std::string_view jwt, const proto::JwtIssuer& issuer);
// The few keys that could have signed it.
std::vector<proto::Jwk> candidate_keys(const Token& token, const Keys& keys);

}  // namespace tfaas::jwt
