#include "enclave/http/http_api.h"

#include <algorithm>

#include "boundary/json.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

int status_of(proto::ErrorCode code) {
  switch (code) {
    case proto::ERROR_CODE_BAD_INPUT:
      return 400;
    case proto::ERROR_CODE_UNAUTHORIZED:
      return 401;
    case proto::ERROR_CODE_NOT_FOUND:
      return 404;
    case proto::ERROR_CODE_FUNCTION_CHANGED:
      return 409;
    case proto::ERROR_CODE_TOO_LARGE:
      return 413;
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

// No bytes for any code.
Result<Bytes> pinned_hash(const HttpHeaders& headers) {
  constexpr std::string_view kPrefix = "sha256:";
  const size_t count = count_headers(headers, "tfaas-hash");
  const std::string_view text = find_header(headers, "tfaas-hash");
  if (count == 0 || (count == 1 && text == "any")) return Bytes();
  // An empty or second header must not quietly weaken the pin.
  if (count == 1 && text.starts_with(kPrefix)) {
    const std::optional<Bytes> hash = from_hex(text.substr(kPrefix.size()));
    if (hash && hash->size() == crypto::kHashBytes) return *hash;
  }
  return bad_input("Send one Tfaas-Hash: \"sha256:\" and 64 lower-case hex digits.");
}

// Providers share one origin, so a browser must give a reply no rights on it, and no say over it.
ResponseHead for_shared_origin(ResponseHead head, const std::string& request_id) {
  remove_headers(head.headers, {"alt-svc", "clear-site-data", "nel", "report-to", "service-worker-allowed",
                                "set-cookie", "strict-transport-security", "tfaas-request-id"});
  head.headers.reserve(head.headers.size() + 4);
  head.headers.emplace_back("content-security-policy", "sandbox");
  head.headers.emplace_back("tfaas-request-id", request_id);
  return head;
}

HttpResponse failure_response(const Failure& failure) {
  const std::string code(std::string_view(proto::ErrorCode_Name(failure.code)).substr(std::size("ERROR_CODE")));
  HttpResponse response{
      {status_of(failure.code), {{"content-type", "application/json"}}},
      R"({"error":{"code":")" + code + R"(","message":)" + boundary::json_string(failure.message) + "}}"};
  if (response.head.status == 401) response.head.headers.emplace_back("www-authenticate", "Bearer");
  return response;
}

}  // namespace

void begin_http_call(Gateway& gateway, const CallRef& call, RequestHead head) {
  const size_t id_end = std::min(head.target.find_first_of("/?", head.target.find('/', 1) + 1), head.target.size());
  std::string id = head.target.starts_with('/') ? head.target.substr(1, id_end - 1) : "";
  if (!is_function_id(id))
    return call->finish(Failure{proto::ERROR_CODE_NOT_FOUND, "Nothing is here. Call /<provider>/<name>."});
  Result<Bytes> hash = pinned_hash(head.headers);
  if (!hash) return call->finish(hash.failure());

  head.target.erase(0, id_end);
  if (!head.target.starts_with('/')) head.target.insert(0, "/");
  // On a shared origin, a cookie may be another provider's.
  remove_headers(head.headers, {"cookie", "tfaas-hash"});
  call->request = std::move(head);
  gateway.admit(call, {.function_id = std::move(id), .hash = std::move(*hash)});
}

ResponseHead head_of_stream(Call& call) {
  remove_headers(call.response.headers, {"content-length"});
  return for_shared_origin(std::move(call.response), call.request_id);
}

HttpResponse whole_response(Call& call, Result<Value> result, bool is_head_request) {
  HttpResponse response =
      result ? HttpResponse{std::move(call.response), std::move(result->bytes)} : failure_response(result.failure());
  response.head = for_shared_origin(std::move(response.head), call.request_id);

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
