// The way in for a call, whichever protocol brought it: new_call(), admit(), then submit().
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "enclave/channel/doorkeeper.h"
#include "enclave/registry/registry.h"
#include "enclave/scheduler/scheduler.h"

namespace tfaas {

class Envelopes;

class Notary;

struct CallRequest {
  std::string provider;  // Empty for a caller who has proved nothing.
  std::string function_id;
  Bytes hash;  // Empty for any.
  uint64_t declared_input_bytes = 0;
  // A token or a JWT. Without one, the gateway tries the Authorization header of a call that is an HTTP request.
  std::string bearer;
  // Who it is, for a call that starts inside the enclave. `provider` still decides what it may call.
  std::optional<Caller> caller;
  std::string key_label;  // Of the key that proved `provider`.
};

class Gateway : private Switchboard {
 public:
  Gateway(Registry& registry, Scheduler& scheduler, JwtVerifier* jwts = nullptr)
      : registry_(registry), scheduler_(scheduler), doorkeeper_(registry, jwts) {}

  // Its request id is random, unless one is given.
  CallRef new_call(Responder& responder, uint32_t stream, std::string_view request_id = {});
  // The responder gets on_admitted() or a failure: at once, if the function is loaded and the caller known.
  void admit(const CallRef& call, CallRequest request);
  // Does nothing for a call that has had its result, or that carries an envelope and so has no function.
  void submit(CallRef call);

  // While the store moves, a call that may use state would fail halfway. So it is held, unread, until one of these.
  void admit_held();
  // For good: the caller is to turn to another enclave.
  void turn_held_away();

  [[nodiscard]] Registry& registry() const { return registry_; }
  [[nodiscard]] Doorkeeper& doorkeeper() { return doorkeeper_; }

  Envelopes* envelopes = nullptr;
  Notary* notary = nullptr;

 private:
  std::shared_ptr<Exchange> new_hop(CallRef parent) override;
  void let_in(const CallRef& call, CallRequest& request, Pass& pass);
  void hold(const CallRef& call, CallRequest request);

  Registry& registry_;
  Scheduler& scheduler_;
  Doorkeeper doorkeeper_;
  // Request ids are random, as a counter would show one tenant the others' traffic.
  std::string random_hex_;
  std::vector<std::pair<CallRef, CallRequest>> held_;
  bool turns_held_away_ = false;
};

}  // namespace tfaas
