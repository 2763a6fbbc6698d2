#include "enclave/channel/gateway.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

constexpr size_t kRequestIdLength = 32;

void finish_admission(Scheduler& scheduler, Call& call, const CallRequest& request, FunctionRef function) {
  if (!request.hash.empty() && request.hash != function->hash) {
    return call.finish(function_changed(function->id, function->hash));
  }
  if (request.declared_input_bytes > kMaxValueBytes) return call.finish(input_too_large());
  if (!call.is_awaited()) return;
  if (function->lacks_secrets())
    return call.finish(secrets_deleted(*function, is_owner(request.provider, function->id)));
  const Result<> room = scheduler.admit(call, function, request.declared_input_bytes);
  if (!room) return call.finish(room.failure());
  const Caller owner{.kind = Caller::Kind::kOwner, .id = request.provider};
  Caller caller = request.caller.value_or(is_owner(request.provider, function->id) ? owner : Caller());
  call.admit(std::move(function), std::move(caller));
}

}  // namespace

CallRef Gateway::new_call(Responder& responder, uint32_t stream) {
  if (random_hex_.empty()) random_hex_ = to_hex(crypto::random_bytes(128 * kRequestIdLength));
  auto call = std::make_shared<Call>(responder, stream, random_hex_.substr(random_hex_.size() - kRequestIdLength));
  random_hex_.resize(random_hex_.size() - kRequestIdLength);
  return call;
}

void Gateway::admit(const CallRef& call, const CallRequest& request) {
  if (call->request && !is_well_formed(*call->request)) {
    return call->finish(bad_input("The request's method, path or headers are not valid HTTP."));
  }
  if (FunctionRef function = registry_.find_loaded(request.provider, request.function_id)) {
    return finish_admission(scheduler_, *call, request, std::move(function));
  }
  registry_.find(request.provider, request.function_id).then([this, call, request](Result<FunctionRef> function) {
    if (!function) return call->finish(function.failure());
    finish_admission(scheduler_, *call, request, *function);
  });
}

void Gateway::submit(CallRef call) {
  if (!call->is_awaited()) return;
  if (const std::optional<Failure> failure = call->check_input()) return call->finish(*failure);
  const FunctionRef function = call->function;
  scheduler_.submit(std::move(call));
  // A deploy may have replaced it while the input was on its way. The caller gets the version that admitted it.
  if (!registry_.is_loaded(function)) scheduler_.retire(function);
}

}  // namespace tfaas
