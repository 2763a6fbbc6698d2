// What an HTTPS request means to tfaas, and what it gets back, whichever version of HTTP carried it.
#pragma once

#include "enclave/channel/gateway.h"

namespace tfaas {

struct HttpResponse {
  ResponseHead head;
  Bytes body;
};

// Routes the request, and has the gateway admit it. Its body then goes to the call as it arrives.
void begin_http_call(Gateway& gateway, const CallRef& call, RequestHead head);

ResponseHead head_of_stream(Call& call);
// With a content-length, and with no body if the method or the status allows none.
HttpResponse whole_response(Call& call, Result<Value> result, bool is_head_request);

}  // namespace tfaas
