#include "enclave/channel/http_api.h"

#include <algorithm>

#include "boundary/json.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr std::string_view kBytesType = "application/octet-stream";

int status_of(proto::ErrorCode code) {
  switch (code) {
    case proto::ERROR_CODE_BAD_INPUT: return 400;
    case proto::ERROR_CODE_UNAUTHORIZED: return 401;
    case proto::ERROR_CODE_NOT_FOUND: return 404;
    case proto::ERROR_CODE_FUNCTION_CHANGED: return 409;
    case proto::ERROR_CODE_TOO_LARGE: return 413;
    case proto::ERROR_CODE_OVERLOADED: return 429;
    case proto::ERROR_CODE_UNAVAILABLE: return 503;
    case proto::ERROR_CODE_TIMEOUT: return 504;
    default: return 500;
  }
}

// "/<provider>/<name>", and whatever follows it.
std::pair<std::string_view, std::string_view> split_target(std::string_view target) {
  const size_t end = std::min(target.find_first_of("/?", target.find('/', 1) + 1), target.size());
  return {target.substr(0, end), target.substr(end)};
}

std::optional<Bytes> parse_hash(std::string_view text) {
  constexpr std::string_view kPrefix = "sha256:";
  if (text == "any") return Bytes();
  if (!text.starts_with(kPrefix) || text.size() != kPrefix.size() + (2 * crypto::kHashBytes)) return std::nullopt;
  return from_hex(text.substr(kPrefix.size()));
}

Failure no_such_path() { return {proto::ERROR_CODE_NOT_FOUND, "Nothing is here. POST JSON to /<provider>/<name>."}; }

}  // namespace

std::string_view HttpRequest::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &HttpHeaders::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

Result<CallRequest> to_call_request(const HttpRequest& request) {
  const std::string_view path = split_target(request.target).first;
  if (!path.starts_with('/') || !is_function_id(path.substr(1))) return no_such_path();

  CallRequest call{.function_id = std::string(path.substr(1)),
                   .input_is_json = !to_lower_case(request.header("content-type")).starts_with(kBytesType),
                   .declared_input_bytes = request.declared_body_bytes};
  // An empty or second header must not quietly weaken the pin.
  size_t pin_count = 0;
  for (const auto& [name, value] : request.headers) {
    if (name != "tfaas-hash") continue;
    const std::optional<Bytes> hash = parse_hash(value);
    if (!hash || ++pin_count > 1) return bad_input("Send one Tfaas-Hash: \"sha256:\" and 64 lower-case hex digits.");
    call.hash = *hash;
  }
  return call;
}

Result<> check_fits_function(const HttpRequest& request) {
  const std::string_view rest = split_target(request.target).second;
  if (rest.substr(0, rest.find('?')).size() > 1) return no_such_path();
  if (request.method != "POST") return bad_input("Call this function with POST, and its input as a JSON body.");
  return Ok{};
}

HttpResponse to_http_response(const std::string& request_id, Result<Value> result) {
  // Providers share one origin, so a browser must give a reply no rights on it.
  HttpResponse response{.status = 200,
                        .headers = {{"content-type", std::string(!result || result->is_json ? "application/json" : kBytesType)},
                                    {"content-security-policy", "sandbox"},
                                    {"tfaas-request-id", request_id}}};
  if (result) {
    response.body = std::move(result->bytes);
    return response;
  }
  const Failure& failure = result.failure();
  const std::string code(std::string_view(proto::ErrorCode_Name(failure.code)).substr(std::size("ERROR_CODE")));
  response.status = status_of(failure.code);
  response.body = R"({"error":{"code":")" + code + R"(","message":)" + boundary::json_string(failure.message) + "}}";
  if (response.status == 401) response.headers.emplace_back("www-authenticate", "Bearer");
  return response;
}

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace tfaas
