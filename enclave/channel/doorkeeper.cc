#include "enclave/channel/doorkeeper.h"

namespace tfaas {
namespace {

bool is_refusal(const Failure& failure) {
  return failure.code == proto::ERROR_CODE_UNAUTHORIZED || failure.code == proto::ERROR_CODE_NOT_FOUND;
}

}  // namespace

std::optional<Pass> Doorkeeper::recall(const std::string& function_id, const std::string& provider,
                                       std::string_view bearer) {
  if (bearer.empty()) {
    FunctionRef function = registry_.find_loaded(provider, function_id);
    return function ? std::optional(Pass{std::move(function)}) : std::nullopt;
  }
  Pass pass{registry_.find_loaded(std::string(provider_of(function_id)), function_id)};
  if (!pass.function) return std::nullopt;
  if (looks_like_token(bearer)) {
    pass.caller = registry_.recall_token(function_id, bearer);
  } else if (jwts_ != nullptr && pass.function->manifest.has_jwt() && looks_like_jwt(bearer)) {
    pass.caller = jwts_->recall(*pass.function, bearer);
  } else if (pass.function->manifest.is_public()) {
    return pass;
  }
  return pass.caller ? std::optional(std::move(pass)) : std::nullopt;
}

Task<Result<Pass>> Doorkeeper::check(std::string function_id, std::string provider, std::string bearer) {
  std::optional<Failure> refusal;
  if (is_function_id(function_id) && !bearer.empty()) {
    auto pass = co_await check_with_proof(function_id, bearer);
    if (pass || pass.failure().code != proto::ERROR_CODE_UNAUTHORIZED) co_return pass;
    refusal = pass.failure();
  }
  // A public function takes the call all the same, and may have its own use for the header.
  auto function = co_await registry_.find(provider, function_id);
  if (function) co_return Pass{*function};
  co_return is_refusal(function.failure()) ? refusal.value_or(function.failure()) : function.failure();
}

Task<Result<Pass>> Doorkeeper::check_with_proof(std::string function_id, std::string bearer) {
  // It goes round again only if a deploy has replaced the rules that a JWT was judged by.
  for (;;) {
    auto proof = co_await check_proof(function_id, bearer);
    if (!proof) co_return proof.failure();
    auto function = co_await registry_.find(std::string(provider_of(function_id)), function_id);
    if (!function && is_refusal(function.failure())) co_return bearer_refused();
    if (!function) co_return function.failure();
    if (proof->hash.empty() || proof->hash == (*function)->hash) co_return Pass{*function, std::move(proof->caller)};
  }
}

Task<Result<Doorkeeper::Proof>> Doorkeeper::check_proof(std::string function_id, std::string bearer) {
  if (looks_like_token(bearer)) {
    auto holder = co_await registry_.check_token(function_id, bearer);
    if (!holder) co_return holder.failure();
    co_return Proof{std::move(*holder)};
  }
  if (jwts_ == nullptr || !looks_like_jwt(bearer)) co_return bearer_refused();
  auto rules = co_await registry_.find_jwt_rules(function_id);
  if (!rules) co_return is_refusal(rules.failure()) ? bearer_refused() : rules.failure();
  auto holder = co_await jwts_->verify(*rules, std::move(bearer));
  if (!holder) co_return holder.failure();
  co_return Proof{std::move(*holder), (*rules)->hash};
}

}  // namespace tfaas
