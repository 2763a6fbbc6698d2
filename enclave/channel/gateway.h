// The way in for a call, whichever protocol brought it: new_call(), admit(), then submit().
#pragma once

#include <optional>
#include <string>

#include "enclave/registry/registry.h"
#include "enclave/scheduler/scheduler.h"

namespace tfaas {

struct CallRequest {
  std::string provider;  // Empty for a caller who has proved nothing.
  std::string function_id;
  Bytes hash;  // Empty for any.
  uint64_t declared_input_bytes = 0;
  // A token or a JWT. Without one, the gateway tries the Authorization header of a call that is an HTTP request.
  std::string bearer;
  // In place of `provider`: a public key that has signed this very request. The call is the owner's if that is a full
  // key of the function's provider, and has not been revoked.
  Bytes signer;
  // Who it is, where the enclave knows more than `provider`: a function, a cron, or the owner with its key's label.
  // `provider` still decides what it may call.
  std::optional<Caller> caller;
};

class Gateway : private Switchboard {
 public:
  Gateway(Registry& registry, Scheduler& scheduler) : registry_(registry), scheduler_(scheduler) {}

  CallRef new_call(Responder& responder, uint32_t stream);
  // The responder gets on_admitted() or a failure: at once, if the function is loaded.
  void admit(const CallRef& call, const CallRequest& request);
  // Does nothing for a call that has had its result.
  void submit(CallRef call);

  [[nodiscard]] Registry& registry() const { return registry_; }

 private:
  std::shared_ptr<Exchange> new_hop(CallRef parent) override;

  Registry& registry_;
  Scheduler& scheduler_;
  // Request ids are random, as a counter would show one tenant the others' traffic.
  std::string random_hex_;
};

}  // namespace tfaas
