// What an HTTPS request gets back, whichever version of HTTP carried it.
#pragma once

#include "enclave/http/origin.h"
#include "enclave/scheduler/call.h"

namespace tfaas {

struct HttpResponse {
  ResponseHead head;
  Bytes body;
};

HttpResponse failure_response(const Failure& failure);
ResponseHead head_of_stream(Call& call, const Origin& origin);
// With a content-length, and with no body if the method or the status allows none.
HttpResponse whole_response(Call& call, const Origin& origin, Result<Value> result, bool is_head_request);

}  // namespace tfaas
