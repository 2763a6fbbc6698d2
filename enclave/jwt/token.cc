#include "enclave/jwt/token.h"

#include <algorithm>

#include "enclave/jwt/json.h"
#include "enclave/jwt/signature.h"

namespace tfaas::jwt {
namespace {

constexpr size_t kMaxCandidateKeys = 4;

bool is_absent(const proto::JsonValue& value) { return value.kind_case() == proto::JsonValue::KIND_NOT_SET; }

// Members that name or carry keys (jku, jwk, x5u, x5c) are never read.
bool read_header(std::string_view encoded, Token& token) {
  const std::optional<proto::JsonObject> header = parse_object(from_base64url(encoded).value_or(""));
  // No extension is understood, so none may be critical.
  if (!header || !is_absent(member(*header, "crit"))) return false;
  const proto::JsonValue& key_id = member(*header, "kid");
  token.algorithm = member(*header, "alg").text();
  token.key_id = key_id.text();
  return is_algorithm(token.algorithm) && (key_id.has_text() || is_absent(key_id));
}

bool names_audience(const proto::JsonValue& audience, const proto::JwtIssuer& issuer) {
  const auto is_wanted = [&](const proto::JsonValue& one) {
    return one.has_text() && std::ranges::count(issuer.audiences(), one.text()) > 0;
  };
  return is_wanted(audience) || std::ranges::any_of(audience.array().items(), is_wanted);
}

bool read_claims(std::string_view encoded, const proto::JwtIssuer& issuer, Token& token) {
  token.claims = from_base64url(encoded).value_or("");
  const std::optional<proto::JsonObject> claims = parse_object(token.claims);
  if (!claims) return false;
  const proto::JsonValue& issued_by = member(*claims, "iss");
  const proto::JsonValue& expiry = member(*claims, "exp");
  const proto::JsonValue& start = member(*claims, "nbf");
  token.subject = member(*claims, "sub").text();
  token.expires_at_s = expiry.number();
  token.not_before_s = start.number();
  return issued_by.has_text() && issued_by.text() == issuer.issuer() &&
         names_audience(member(*claims, "aud"), issuer) && expiry.has_number() &&
         (start.has_number() || is_absent(start));
}

}  // namespace

std::optional<Token> read_token(std::string_view jwt, const proto::JwtIssuer& issuer) {
  const size_t header_end = jwt.find('.');
  Token token{.signed_bytes = jwt.rfind('.')};
  if (header_end == token.signed_bytes || !read_header(jwt.substr(0, header_end), token)) return std::nullopt;
  token.signature = from_base64url(jwt.substr(token.signed_bytes + 1)).value_or("");
  const std::string_view claims = jwt.substr(header_end + 1, token.signed_bytes - header_end - 1);
  if (token.signature.empty() || !read_claims(claims, issuer, token)) return std::nullopt;
  return token;
}

std::vector<proto::Jwk> candidate_keys(const Token& token, const Keys& keys) {
  std::vector<proto::Jwk> candidates;
  for (const proto::Jwk& key : keys) {
    const bool may_be_named = token.key_id.empty() || key.kid().empty() || key.kid() == token.key_id;
    if (may_be_named && fits(key, token.algorithm) && candidates.size() < kMaxCandidateKeys) candidates.push_back(key);
  }
  return candidates;
}

}  // namespace tfaas::jwt
