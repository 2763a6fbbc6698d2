// The HTTP endpoints for sealed envelopes, below any path that ends in /.well-known/tfaas/. See docs/envelopes.md.
#pragma once

#include <memory>
#include <vector>

#include "enclave/channel/gateway.h"
#include "enclave/envelope/keys.h"
#include "enclave/http/origin.h"
#include "enclave/identity/attester.h"

namespace tfaas {

class Envelope;

class Envelopes {
 public:
  Envelopes(const Attester& attester, Gateway& gateway, Clock& clock);

  // False, with nothing done, if the request is for another path.
  bool serve(const Origin& origin, const CallRef& call, const RequestHead& head);
  // Advances the envelopes that need it. False if none did.
  bool advance();

 private:
  friend class Envelope;

  void give_evidence(Call& call, std::string_view query);

  const Attester& attester_;
  Gateway& gateway_;
  Clock& clock_;
  Bytes realm_key_id_;
  NodeEnvelopeKeys node_keys_;
  std::vector<std::weak_ptr<Envelope>> agenda_;
};

HttpHeaders sealed_headers();
void answer_with(Call& call, Bytes body);
void refuse_in_the_clear(Call& call, const Failure& failure);

}  // namespace tfaas
