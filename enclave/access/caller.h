#pragma once

#include <cstdint>
#include <string>

#include "enclave/base/bytes.h"

namespace tfaas {

// Whom a call was admitted as. The function reads it as `ctx.caller`.
struct Caller {
  // In the order of enclave/api/serve/caller.ts.
  enum class Kind : uint8_t { kAnonymous, kOwner, kToken, kJwt, kFunction, kCron };

  Kind kind = Kind::kAnonymous;
  std::string id;      // The owner's, the token's or the calling function's, or the JWT's subject.
  std::string label;   // Of the owner's key, or of the token. It has no control characters.
  std::string claims;  // Of a JWT, as a JSON object.
  Bytes hash;          // Of the calling function.

  [[nodiscard]] bool is_owner() const { return kind == Kind::kOwner; }
};

}  // namespace tfaas
