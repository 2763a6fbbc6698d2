// What an HTTP request means to tfaas, and what it gets back, whichever version of HTTP carried it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "enclave/channel/gateway.h"

namespace tfaas {

// Names are in lower case.
using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  // Empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const;

  std::string method;
  std::string target;
  HttpHeaders headers;
  uint64_t declared_body_bytes = 0;
};

struct HttpResponse {
  int status;
  HttpHeaders headers;
  Bytes body;
};

Result<CallRequest> to_call_request(const HttpRequest& request);
// Checked only after admission, so that it says nothing about a private function.
Result<> check_fits_function(const HttpRequest& request);
HttpResponse to_http_response(const std::string& request_id, Result<Value> result);

std::string to_lower_case(std::string_view text);

}  // namespace tfaas
