#include "enclave/jwt/json.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <utf8_validity.h>

#include <algorithm>

#include "enclave/json/schema.h"

namespace tfaas::jwt {
namespace {

// A FileDescriptorSet of google/protobuf/struct.proto.
constexpr unsigned char kStructSchema[] = {
#embed "struct.descriptors"
};

}  // namespace

std::optional<Bytes> from_base64url(std::string_view text) {
  // Abseil would skip white space.
  const auto is_digit = [](unsigned char digit) { return absl::ascii_isalnum(digit) || digit == '-' || digit == '_'; };
  Bytes bytes;
  if (!std::ranges::all_of(text, is_digit) || !absl::WebSafeBase64Unescape(text, &bytes)) return std::nullopt;
  return bytes;
}

std::optional<proto::JsonObject> parse_object(std::string_view json) {
  static const JsonSchema schema(kStructSchema);
  proto::JsonObject object;
  if (!utf8_range::IsStructurallyValid(json) || !schema.parse(json, "google.protobuf.Struct", object))
    return std::nullopt;
  return object;
}

const proto::JsonValue& member(const proto::JsonObject& object, std::string_view name) {
  const auto found = object.members().find(name);
  return found == object.members().end() ? proto::JsonValue::default_instance() : found->second;
}

}  // namespace tfaas::jwt
