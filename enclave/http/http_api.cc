#include "enclave/http/http_api.h"

#include "boundary/json.h"

namespace tfaas {
namespace {

int status_of(const Failure& failure) {
  switch (failure.code) {
    case proto::ERROR_CODE_BAD_INPUT:
      return 400;
    case proto::ERROR_CODE_UNAUTHORIZED:
      return 401;
    case proto::ERROR_CODE_NOT_FOUND:
      return failure.is_misdirected ? 421 : 404;
    case proto::ERROR_CODE_FUNCTION_CHANGED:
      return 409;
    case proto::ERROR_CODE_TOO_LARGE:
      return 413;
    case proto::ERROR_CODE_REJECTED:
      return 422;
    case proto::ERROR_CODE_OVERLOADED:
      return 429;
    case proto::ERROR_CODE_UNAVAILABLE:
      return 503;
    case proto::ERROR_CODE_TIMEOUT:
      return 504;
    default:
      return 500;
  }
}

ResponseHead for_origin(ResponseHead head, const Origin& origin, const std::string& request_id) {
  head.headers.reserve(head.headers.size() + 4);
  // Where providers share an origin, a browser must give a reply no rights on it, and no say over it.
  if (origin.is_shared()) {
    remove_headers(head.headers, {"alt-svc", "clear-site-data", "nel", "report-to", "service-worker-allowed",
                                  "set-cookie", "strict-transport-security"});
    head.headers.emplace_back("content-security-policy", "sandbox");
  }
  remove_headers(head.headers, {"tfaas-request-id"});
  head.headers.emplace_back("tfaas-request-id", request_id);
  return head;
}

}  // namespace

HttpResponse failure_response(const Failure& failure) {
  const std::string code(std::string_view(proto::ErrorCode_Name(failure.code)).substr(std::size("ERROR_CODE")));
  HttpResponse response{
      {status_of(failure), {{"content-type", "application/json"}}},
      R"({"error":{"code":")" + code + R"(","message":)" + boundary::json_string(failure.message) + "}}"};
  if (response.head.status == 401) response.head.headers.emplace_back("www-authenticate", "Bearer");
  return response;
}

ResponseHead head_of_stream(Call& call, const Origin& origin) {
  remove_headers(call.response.headers, {"content-length"});
  return for_origin(std::move(call.response), origin, call.request_id);
}

HttpResponse whole_response(Call& call, const Origin& origin, Result<Value> result, bool is_head_request) {
  HttpResponse response =
      result ? HttpResponse{std::move(call.response), std::move(result->bytes)} : failure_response(result.failure());
  response.head = for_origin(std::move(response.head), origin, call.request_id);

  // Only in reply to HEAD can a function know a length that its body does not show.
  const std::optional<uint64_t> claimed =
      is_head_request ? parse_length(find_header(response.head.headers, "content-length")) : std::nullopt;
  remove_headers(response.head.headers, {"content-length"});
  const bool has_length = allows_body(response.head.status);
  if (has_length && (!is_head_request || claimed || !response.body.empty()))
    response.head.headers.emplace_back("content-length", std::to_string(claimed.value_or(response.body.size())));
  if (is_head_request || !has_length) response.body.clear();
  return response;
}

}  // namespace tfaas
