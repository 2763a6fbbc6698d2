#include "enclave/jwt/key_set_fetch.h"

#include <algorithm>

#include "enclave/http/message.h"
#include "enclave/jwt/json.h"

namespace tfaas::jwt {
namespace {

constexpr size_t kMaxKeySetBytes = 128 * kKiB;
constexpr int kMaxFetchedKeys = 128;

bool is_for_verifying(const proto::JsonObject& key) {
  const proto::JsonValue& use = member(key, "use");
  const proto::JsonValue& operations = member(key, "key_ops");
  return (!use.has_text() || use.text() == "sig") &&
         (!operations.has_array() ||
          std::ranges::count(operations.array().items(), "verify", &proto::JsonValue::text) > 0);
}

Result<Keys> parse_key_set(std::string_view json) {
  const std::optional<proto::JsonObject> set = parse_object(json);
  if (!set || !member(*set, "keys").has_array()) return keys_unavailable("its reply is not a JWKS");
  Keys keys;
  for (const proto::JsonValue& item : member(*set, "keys").array().items()) {
    if (!is_for_verifying(item.object())) continue;
    if (keys.size() == kMaxFetchedKeys) return keys_unavailable("it has over 128 keys");
    const auto text = [&](std::string_view name) { return member(item.object(), name).text(); };
    proto::Jwk& key = *keys.Add();
    key.set_kty(text("kty"));
    key.set_kid(text("kid"));
    key.set_alg(text("alg"));
    key.set_crv(text("crv"));
    key.set_n(text("n"));
    key.set_e(text("e"));
    key.set_x(text("x"));
    key.set_y(text("y"));
  }
  return keys;
}

}  // namespace

Failure keys_unavailable(const std::string& reason) {
  return {proto::ERROR_CODE_UNAVAILABLE, "The keys of this JWT's issuer could not be fetched: " + reason +
                                             ". Try again shortly, or have the function's owner check `jwt.jwks`."};
}

KeySetFetch::KeySetFetch(Network& network, const Function& function, std::function<void()> on_event) {
  const proto::JwtIssuer& issuer = function.manifest.jwt();
  Function fetcher{.id = function.id};
  *fetcher.manifest.mutable_ca_certs() = function.manifest.ca_certs();
  *fetcher.manifest.add_egress() = issuer.jwks_host();
  egress_ = network.open_egress(std::make_shared<const Function>(std::move(fetcher)));
  exchange_ = egress_->new_fetch();
  static_cast<void>(exchange_->reserve(std::make_shared<Allowance>(kMaxKeySetBytes), 0));
  exchange_->attach(0, std::move(on_event));
  const std::string port = std::to_string(issuer.jwks_host().port());
  engine::Effect request{
      .kind = engine::EffectKind::kFetch,
      .text = to_lines({"https:", issuer.jwks_host().host(), port, "GET", issuer.jwks_target(), "whole"},
                       {{"accept", "application/json"}, {"user-agent", "tfaas"}})};
  exchange_->apply(request);
}

std::optional<Result<Keys>> KeySetFetch::take_result() {
  while (const std::optional<engine::Event> event = exchange_->take_event()) {
    std::string_view lines = event->text;
    if (event->kind == engine::EventKind::kAbort)
      return keys_unavailable(event->text == kNoRoomForReply ? "its reply is over 128 KiB" : event->text);
    if (event->kind == engine::EventKind::kResponse) {
      const std::string status(take_line(lines));
      if (status != "200") return keys_unavailable("its server answered " + status);
    }
    if (event->number == 1) return parse_key_set(event->data);
    engine::Effect read{.kind = engine::EffectKind::kReadAll};
    exchange_->apply(read);
  }
  return std::nullopt;
}

}  // namespace tfaas::jwt
