#include "enclave/channel/gateway.h"

#include "enclave/accounting/notary.h"
#include "enclave/base/limits.h"
#include "enclave/channel/hop.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/replay/steering.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

constexpr size_t kRequestIdLength = 32;
constexpr size_t kMaxHeldCalls = 4096;

// RFC 6750, 2.1. Empty if there is none, or if the caller needs none.
std::string_view bearer_in_head(const Call& call, const CallRequest& request) {
  constexpr std::string_view kScheme = "bearer ";
  if (!call.request || request.caller || !request.bearer.empty()) return {};
  std::string_view value = find_header(call.request->headers, "authorization");
  if (value.empty() || to_lower_case(value.substr(0, kScheme.size())) != kScheme) return {};
  if (is_owner(request.provider, request.function_id)) return {};
  value.remove_prefix(std::min(value.find_first_not_of(' ', kScheme.size()), value.size()));
  return value;
}

Caller caller_of(Call& call, CallRequest& request, Pass& pass) {
  if (pass.caller) {
    if (!bearer_in_head(call, request).empty()) remove_headers(call.request->headers, {"authorization"});
    return std::move(*pass.caller);
  }
  if (request.caller) return std::move(*request.caller);
  if (!is_owner(request.provider, request.function_id)) return {};
  return {.kind = Caller::Kind::kOwner, .id = std::move(request.provider), .label = std::move(request.key_label)};
}

void finish_admission(Scheduler& scheduler, Notary* notary, Call& call, CallRequest& request, Pass& pass) {
  const FunctionRef& function = pass.function;
  if (!request.hash.empty() && request.hash != function->hash) {
    return call.finish(function_changed(function->id, function->hash));
  }
  if (request.declared_input_bytes > kMaxValueBytes) return call.finish(input_too_large());
  if (!call.is_awaited()) return;
  if (function->lacks_secrets())
    return call.finish(secrets_deleted(*function, is_owner(request.provider, function->id)));
  const Result<> room = scheduler.admit(call, function, request.declared_input_bytes);
  if (!room) return call.finish(room.failure());
  if (call.receipt) {
    if (const Result<> shelved = notary->admit(*call.receipt, function->id); !shelved)
      return call.finish(shelved.failure());
  }
  call.admit(std::move(pass.function), caller_of(call, request, pass));
}

// A hop has no other enclave to turn to.
Failure hop_left_behind() {
  return {proto::ERROR_CODE_UNAVAILABLE,
          "This enclave has been replaced, and can no longer load that function. Make the outer call again."};
}

// Made-up events could have a function's code sign or send whatever its caller likes.
Result<> check_steering(const Call& call, const Registry& registry) {
  if (!registry.allows_steering() || !call.caller.is_owner())
    return unauthorized("Only its owner can supply a function's events, and only in an emulator. Use `tfaas replay`.");
  if (call.function->manifest.record() && call.input == Call::Input::kValues) return Ok{};
  return bad_input("A steered call is to a function with `record`, and its input is a stream of values.");
}

}  // namespace

CallRef Gateway::new_call(Responder& responder, uint32_t stream, std::string_view request_id) {
  Switchboard* switchboard = this;
  if (!request_id.empty()) return std::make_shared<Call>(responder, stream, std::string(request_id), switchboard);
  if (random_hex_.empty()) random_hex_ = to_hex(crypto::random_bytes(128 * kRequestIdLength));
  auto call =
      std::make_shared<Call>(responder, stream, random_hex_.substr(random_hex_.size() - kRequestIdLength), switchboard);
  random_hex_.resize(random_hex_.size() - kRequestIdLength);
  return call;
}

void Gateway::admit(const CallRef& call, CallRequest request) {
  if (call->request && !is_well_formed(*call->request)) {
    return call->finish(bad_input("The request's method, path or headers are not valid HTTP."));
  }
  // Whoever shows a token is judged by it, so that an owner who tries one out learns the truth.
  if (!request.bearer.empty()) request.provider.clear();
  const std::string_view bearer =
      request.bearer.empty() ? bearer_in_head(*call, request) : std::string_view(request.bearer);
  std::optional<Pass> known = doorkeeper_.recall(request.function_id, request.provider, bearer);
  // Another node may just have deployed the hash that the caller names.
  const bool is_named = known && (request.hash.empty() || request.hash == known->function->hash);
  if (is_named) return let_in(call, request, *known);
  doorkeeper_.check(request.function_id, request.provider, std::string(bearer))
      .then([this, call, request](Result<Pass> pass) mutable {
        if (!pass && pass.failure().is_misdirected && call->depth > 0) return call->finish(hop_left_behind());
        if (!pass) return call->finish(pass.failure());
        let_in(call, request, *pass);
      });
}

void Gateway::let_in(const CallRef& call, CallRequest& request, Pass& pass) {
  // A hop is part of a call that has begun.
  if (!registry_.is_store_moving() || call->depth > 0)
    return finish_admission(scheduler_, notary, *call, request, pass);
  registry_.may_use_state(pass.function).then([this, call, request, pass](bool may_use_state) mutable {
    if (may_use_state && registry_.is_store_moving()) return hold(call, std::move(request));
    finish_admission(scheduler_, notary, *call, request, pass);
  });
}

void Gateway::hold(const CallRef& call, CallRequest request) {
  if (turns_held_away_) return call->finish(misdirected());
  if (held_.size() == kMaxHeldCalls) std::erase_if(held_, [](const auto& held) { return !held.first->is_awaited(); });
  if (held_.size() == kMaxHeldCalls) {
    return call->finish(Failure{proto::ERROR_CODE_OVERLOADED,
                                "Too many calls wait for an upgrade to end. This one did not run: retry it."});
  }
  held_.emplace_back(call, std::move(request));
}

void Gateway::admit_held() {
  if (registry_.is_store_moving()) return;
  for (auto& [call, request] : std::exchange(held_, {})) admit(call, std::move(request));
}

void Gateway::turn_held_away() {
  turns_held_away_ = true;
  for (const auto& [call, request] : std::exchange(held_, {})) call->finish(misdirected());
}

std::shared_ptr<Exchange> Gateway::new_hop(CallRef parent) { return std::make_shared<Hop>(*this, std::move(parent)); }

void Gateway::submit(CallRef call) {
  if (!call->is_awaited() || !call->function) return;
  if (const std::optional<Failure> failure = call->check_input()) return call->finish(*failure);
  const FunctionRef function = call->function;
  if (call->is_steered) {
    if (const Result<> allowed = check_steering(*call, registry_); !allowed) return call->finish(allowed.failure());
    call->witness = std::make_unique<Steering>();
  } else if (function->manifest.record()) {
    call->witness = registry_.recordings().new_tape(function, call->request_id);
  }
  scheduler_.submit(std::move(call));
  // A deploy may have replaced it while the input was on its way. The caller gets the version that admitted it.
  if (!registry_.is_loaded(function)) scheduler_.retire(function);
}

}  // namespace tfaas
