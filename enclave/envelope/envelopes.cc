#include "enclave/envelope/envelopes.h"

#include <utility>

#include "enclave/crypto/symmetric.h"
#include "enclave/envelope/envelope.h"
#include "enclave/http/http_api.h"

namespace tfaas {
namespace {

constexpr std::string_view kEndpointFolder = "/.well-known/tfaas/";
constexpr size_t kEvidenceNonceBytes = 32;

// Any page may call, as no cookie or other ambient right counts here.
HttpHeaders with_cors(HttpHeaders headers) {
  headers.emplace_back("access-control-allow-origin", "*");
  headers.emplace_back("cache-control", "no-store, no-transform");
  return headers;
}

void answer_preflight(Call& call) {
  call.response = {204, with_cors({{"access-control-allow-methods", "GET, POST"},
                                   {"access-control-allow-headers", "*"},
                                   {"access-control-max-age", "86400"}})};
  call.finish(Value{});
}

}  // namespace

HttpHeaders sealed_headers() {
  // The last asks nginx and its like to pass each chunk on as it comes.
  return with_cors({{"content-type", "application/octet-stream"},
                    {"x-content-type-options", "nosniff"},
                    {"x-accel-buffering", "no"}});
}

void answer_with(Call& call, Bytes body) {
  call.response = {200, sealed_headers()};
  call.finish(Value{std::move(body)});
}

void refuse_in_the_clear(Call& call, const Failure& failure) {
  HttpResponse response = failure_response(failure);
  call.response = {response.head.status, with_cors(std::move(response.head.headers))};
  call.finish(Value{std::move(response.body)});
}

Envelopes::Envelopes(const Attester& attester, Gateway& gateway, Clock& clock)
    : attester_(attester), gateway_(gateway), clock_(clock), realm_key_id_(envelope_key_id(attester.envelope_key())) {}

// Neither Host nor the start of the path counts, as a proxy may have changed them.
bool Envelopes::serve(const Origin& origin, const CallRef& call, const RequestHead& head) {
  const std::string_view target = head.target;
  const std::string_view path = target.substr(0, target.find('?'));
  const std::string_view endpoint = path.substr(path.rfind('/') + 1);
  if (!path.substr(0, path.size() - endpoint.size()).ends_with(kEndpointFolder)) return false;

  if (head.method == "OPTIONS") {
    answer_preflight(*call);
  } else if (head.method == "GET" && endpoint == "evidence") {
    give_evidence(*call, target.substr(path.size()));
  } else if (head.method == "POST" && endpoint == "envelope") {
    call->request = RequestHead{.method = head.method};
    const auto envelope = std::make_shared<Envelope>(*this, call, origin.provider);
    call->attach(0, [envelope] { envelope->schedule(); });
    call->describe_reader(0, true);
    envelope->schedule();
    call->admit(nullptr, {});
  } else {
    refuse_in_the_clear(
        *call, {proto::ERROR_CODE_NOT_FOUND, "Nothing is here. Use GET for evidence, and POST for an envelope."});
  }
  return true;
}

void Envelopes::give_evidence(Call& call, std::string_view query) {
  constexpr std::string_view kStart = "?nonce=";
  const std::string_view first = query.substr(0, query.find('&'));
  const std::optional<Bytes> nonce = first.starts_with(kStart) ? from_hex(first.substr(kStart.size())) : std::nullopt;
  if (!nonce || nonce->size() != kEvidenceNonceBytes)
    return refuse_in_the_clear(call, bad_input("Add ?nonce= and 32 random bytes, in lower-case hex."));
  const Bytes& key = node_keys_.current(clock_.now()).recipient.public_key();
  proto::Evidence evidence = attester_.evidence_for(*nonce, crypto::transcript({"tfaas/1 node envelope key", key}));
  evidence.set_envelope_key(key);
  answer_with(call, evidence.SerializeAsString());
}

bool Envelopes::advance() {
  if (agenda_.empty()) return false;
  for (const std::weak_ptr<Envelope>& entry : std::exchange(agenda_, {})) {
    if (const std::shared_ptr<Envelope> envelope = entry.lock()) envelope->advance();
  }
  return true;
}

}  // namespace tfaas
