#include "enclave/jwt/verifier.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/jwt/signature.h"

namespace tfaas::jwt {
namespace {

constexpr size_t kMaxLineLength = 1024;
// So long may a JWT outlast the removal of its key from a fetched set.
constexpr double kRememberedForS = 60;
// An issuer whose clock is a little ahead would otherwise make tokens that fail when they are new.
constexpr double kEarlyLeewayS = 30;

Bytes name_of(const Function& function, std::string_view jwt) {
  return crypto::sha256(crypto::transcript({function.id, function.hash, jwt}));
}

}  // namespace

std::optional<Caller> Verifier::recall(const Function& function, std::string_view jwt) {
  const Verified* verified = verified_.find(name_of(function, jwt));
  return verified != nullptr && now_s() < verified->until_s ? std::optional(verified->caller) : std::nullopt;
}

Task<Result<Caller>> Verifier::verify(FunctionRef function, std::string jwt) {
  if (std::optional<Caller> known = recall(*function, jwt)) co_return std::move(*known);
  std::optional<Token> token = read_token(jwt, function->manifest.jwt());
  if (!token) co_return bearer_refused();

  const std::string provider(provider_of(function->id));
  const std::shared_ptr<Line> line = lines_.try_emplace(provider, std::make_shared<Line>()).first->second;
  if (line->length == kMaxLineLength)
    co_return Failure{proto::ERROR_CODE_OVERLOADED,
                      "Too many JWTs wait to be verified. This call did not run: retry it."};
  ++line->length;
  auto is_signed = co_await check_signature(function, jwt, &*token, line.get());
  if (--line->length == 0) lines_.erase(provider);
  if (!is_signed) co_return is_signed.failure();

  // Only one who holds a genuine JWT is told what is wrong with it.
  const double now = now_s();
  if (now >= token->expires_at_s) co_return unauthorized("This JWT has expired. Get a new one from its issuer.");
  if (now + kEarlyLeewayS < token->not_before_s) co_return unauthorized("This JWT is not valid yet. See its \"nbf\".");
  const Caller caller{.kind = Caller::Kind::kJwt, .id = std::move(token->subject), .claims = std::move(token->claims)};
  verified_.put(name_of(*function, jwt), {caller, std::min(token->expires_at_s, now + kRememberedForS)},
                caller.id.size() + caller.claims.size());
  co_return caller;
}

Task<Result<>> Verifier::check_signature(FunctionRef function, std::string_view jwt, const Token* token, Line* line) {
  Result<std::vector<proto::Jwk>> keys = candidate_keys(*token, function->manifest.jwt().keys());
  if (function->manifest.jwt().has_jwks_host()) keys = co_await key_sets_.find(*function, *token, clock_.now());
  if (!keys) co_return keys.failure();
  for (const proto::Jwk& key : *keys) {
    const auto turn = co_await line->mutex;
    co_await yield_();
    if (verify_signature(key, token->algorithm, jwt.substr(0, token->signed_bytes), token->signature)) co_return Ok{};
  }
  co_return bearer_refused();
}

double Verifier::now_s() { return std::chrono::duration<double>(clock_.now().time_since_epoch()).count(); }

}  // namespace tfaas::jwt
