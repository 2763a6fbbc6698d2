// The two encodings that JWTs and key sets are made of.
#pragma once

#include <optional>

#include "enclave/base/bytes.h"
#include "tfaas/json.pb.h"

namespace tfaas::jwt {

// Without padding.
std::optional<Bytes> from_base64url(std::string_view text);

// Of two members with one name the last counts, as in JavaScript.
std::optional<proto::JsonObject> parse_object(std::string_view json);
// One with no kind if there is none.
const proto::JsonValue& member(const proto::JsonObject& object, std::string_view name);

}  // namespace tfaas::jwt
