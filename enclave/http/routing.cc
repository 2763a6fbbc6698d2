#include "enclave/http/routing.h"

#include <algorithm>

#include "enclave/accounting/notary.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/domains/credentials.h"
#include "enclave/envelope/envelopes.h"

namespace tfaas {
namespace {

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

Failure wrong_connection() {
  return {.code = proto::ERROR_CODE_NOT_FOUND,
          .message =
              "This connection does not serve that name. Connect again with the name as SNI. If that fails too, "
              "its provider must run `tfaas domain add`.",
          .is_misdirected = true};
}

void refuse_as_stale(Origin& origin, Call& call) {
  origin.is_stale = true;
  call.finish(wrong_connection());
}

// An HTTP/2 request may have both :authority and Host, and each counts.
bool has_host(const HttpHeaders& headers, const auto& is_wanted) {
  return std::ranges::any_of(
      headers, [&](const auto& header) { return header.first == "host" && is_wanted(hostname_of(header.second)); });
}

// RFC 9113, 8.2.3.
void join_cookies(HttpHeaders& headers) {
  if (count_headers(headers, "cookie") < 2) return;
  std::string joined;
  for (const auto& [name, value] : headers) {
    if (name == "cookie") joined.append(joined.empty() ? "" : "; ").append(value);
  }
  remove_headers(headers, {"cookie"});
  headers.emplace_back("cookie", std::move(joined));
}

Result<> open_receipt(Notary& notary, Call& call, HttpHeaders& headers) {
  const size_t count = count_headers(headers, "tfaas-receipt");
  if (count == 0) return Ok{};
  const std::string nonce(count == 1 ? find_header(headers, "tfaas-receipt") : "");
  remove_headers(headers, {"tfaas-receipt"});
  return notary.open(call, nonce, Notary::Delivery::kFetched);
}

void admit_request(Gateway& gateway, const CallRef& call, std::string function_id) {
  HttpHeaders& headers = call->request.value().headers;
  Result<Bytes> hash = pinned_hash(headers);
  if (!hash) return call->finish(hash.failure());
  remove_headers(headers, {"tfaas-hash"});
  const Result<> opened = gateway.notary != nullptr ? open_receipt(*gateway.notary, *call, headers) : Ok{};
  if (!opened) return call->finish(opened.failure());
  gateway.admit(call, {.function_id = std::move(function_id), .hash = std::move(*hash)});
}

void route_by_path(Gateway& gateway, Origin& origin, const CallRef& call, RequestHead head) {
  const Grants& grants = gateway.registry().grants();
  const auto is_granted = [&](const std::string& hostname) { return !grants.provider_of(hostname).empty(); };
  if (is_granted(origin.hostname)) return refuse_as_stale(origin, *call);
  if (!grants.is_empty() && has_host(head.headers, is_granted)) return call->finish(wrong_connection());

  const size_t id_end = std::min(head.target.find_first_of("/?", head.target.find('/', 1) + 1), head.target.size());
  std::string id = head.target.starts_with('/') ? head.target.substr(1, id_end - 1) : "";
  if (!is_function_id(id))
    return call->finish(Failure{proto::ERROR_CODE_NOT_FOUND, "Nothing is here. Call /<provider>/<name>."});
  head.target.erase(0, id_end);
  if (!head.target.starts_with('/')) head.target.insert(0, "/");
  // On a shared origin, a cookie may be another provider's.
  remove_headers(head.headers, {"cookie"});
  call->request = std::move(head);
  admit_request(gateway, call, std::move(id));
}

// The gateway refuses a target in absolute form, which could name another host.
void route_by_name(Gateway& gateway, Origin& origin, const CallRef& call, RequestHead head) {
  if (has_host(head.headers, [&](const std::string& hostname) { return hostname != origin.hostname; }))
    return call->finish(wrong_connection());
  if (count_headers(head.headers, "host") == 0) head.headers.emplace_back("host", origin.hostname);
  join_cookies(head.headers);
  call->request = std::move(head);
  // For each request, as a connection can outlast the grant or the domain.
  gateway.registry().find_site(origin.hostname).then([&gateway, &origin, call](Result<SiteRef> site) {
    if (!call->is_awaited()) return;
    if (!site) return call->finish(site.failure());
    if (!*site || !is_owner(origin.provider, (*site)->function_id)) return refuse_as_stale(origin, *call);
    admit_request(gateway, call, (*site)->function_id);
  });
}

}  // namespace

void begin_http_call(Gateway& gateway, Origin& origin, const CallRef& call, RequestHead head) {
  if (gateway.envelopes != nullptr && gateway.envelopes->serve(origin, call, head)) return;
  if (head.target.starts_with(kReceiptPath) && gateway.notary != nullptr) return gateway.notary->serve(*call, head);
  (origin.is_shared() ? route_by_path : route_by_name)(gateway, origin, call, std::move(head));
}

}  // namespace tfaas
