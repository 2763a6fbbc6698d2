#include "enclave/channel/gateway.h"

#include <utf8_validity.h>

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr size_t kRequestIdLength = 32;

Failure input_too_large() { return too_large("An input is at most 32 MiB. Send it in several calls."); }

void finish_admission(Call& call, const CallRequest& request, FunctionRef function) {
  if (!request.hash.empty() && request.hash != function->hash) {
    return call.finish(function_changed(function->id, function->hash));
  }
  if (request.declared_input_bytes > kMaxValueBytes) return call.finish(input_too_large());
  call.is_by_owner = is_owner(request.provider, function->id);
  call.function = std::move(function);
  call.input.is_json = request.input_is_json;
  if (call.responder != nullptr) call.responder->on_admitted(call);
}

}  // namespace

CallRef Gateway::new_call(Responder& responder, uint32_t stream) {
  if (random_hex_.empty()) random_hex_ = to_hex(crypto::random_bytes(128 * kRequestIdLength));
  auto call = std::make_shared<Call>();
  call->responder = &responder;
  call->stream = stream;
  call->request_id = ByteView(random_hex_).substr(random_hex_.size() - kRequestIdLength);
  random_hex_.resize(random_hex_.size() - kRequestIdLength);
  return call;
}

void Gateway::admit(const CallRef& call, CallRequest request) {
  if (FunctionRef function = registry_.find_loaded(request.provider, request.function_id)) {
    return finish_admission(*call, request, std::move(function));
  }
  registry_.find(request.provider, request.function_id).then([call, request](Result<FunctionRef> function) {
    if (!function) return call->finish(function.failure());
    finish_admission(*call, request, *function);
  });
}

void Gateway::append_input(Call& call, ByteView bytes) {
  if (call.responder == nullptr) return;
  if (bytes.size() > kMaxValueBytes - call.input.bytes.size()) return call.finish(input_too_large());
  call.input.bytes += bytes;
}

void Gateway::submit(CallRef call) {
  if (call->responder == nullptr) return;
  if (call->input.is_json && !utf8_range::IsStructurallyValid(call->input.bytes)) {
    return call->finish(bad_input("The input is not UTF-8. Send JSON as UTF-8, or send it as bytes."));
  }
  const FunctionRef function = call->function;
  scheduler_.submit(std::move(call));
  // A deploy may have replaced it while the input was on its way. The caller gets the version that admitted it.
  if (!registry_.is_loaded(function)) scheduler_.retire(function);
}

}  // namespace tfaas
