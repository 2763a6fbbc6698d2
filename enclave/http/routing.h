// Which function an HTTPS request is for, whichever version of HTTP carried it.
#pragma once

#include "enclave/channel/gateway.h"
#include "enclave/http/origin.h"

namespace tfaas {

// Routes the request, and has the gateway admit it. Its body then goes to the call as it arrives.
// `origin` must last for as long as the call is awaited.
void begin_http_call(Gateway& gateway, Origin& origin, const CallRef& call, RequestHead head);

}  // namespace tfaas
