// What a caller can show in place of its provider's key: a token, or an outside issuer's JWT.
#pragma once

#include <algorithm>
#include <optional>

#include "enclave/access/caller.h"
#include "enclave/base/limits.h"
#include "enclave/base/result.h"
#include "enclave/base/task.h"
#include "enclave/registry/function.h"

namespace tfaas {

inline constexpr std::string_view kTokenPrefix = "tfaas_";
inline constexpr size_t kMaxBearerBytes = 16 * kKiB;

inline bool looks_like_token(std::string_view bearer) {
  return bearer.starts_with(kTokenPrefix) && bearer.size() <= kMaxBearerBytes;
}

inline bool looks_like_jwt(std::string_view bearer) {
  return bearer.size() <= kMaxBearerBytes && std::ranges::count(bearer, '.') == 2;
}

// One answer for every cause, so that it tells a stranger nothing.
inline Failure bearer_refused() {
  return unauthorized(
      "This token does not admit you to this function: it was revoked, or is not for it, or there is no such "
      "function. Ask the function's owner for a token.");
}

// enclave/jwt/ has the one implementation. Only the id, the hash and the manifest of a function are read.
class JwtVerifier {
 public:
  virtual ~JwtVerifier() = default;
  // The caller, if this JWT was verified for this function a moment ago.
  virtual std::optional<Caller> recall(const Function& function, std::string_view jwt) = 0;
  virtual Task<Result<Caller>> verify(FunctionRef function, std::string jwt) = 0;
};

}  // namespace tfaas
