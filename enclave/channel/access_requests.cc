#include "enclave/channel/access_requests.h"

namespace tfaas {
namespace {

// `fill` puts a request's outcome in its reply.
template <typename T, typename Fill>
Task<Result<ManagementReply>> access_reply(Task<Result<T>> work, Fill fill) {
  auto outcome = co_await work;
  if (!outcome) co_return outcome.failure();
  ManagementReply reply;
  fill(reply.header, std::move(*outcome));
  co_return reply;
}

}  // namespace

bool is_access_request(const proto::ClientFrame& request) {
  return request.has_describe() || request.has_create_token() || request.has_list_tokens() ||
         request.has_revoke_token() || request.has_create_key() || request.has_list_keys() || request.has_revoke_key();
}

Task<Result<ManagementReply>> manage_access(Registry* registry, Doorkeeper* doorkeeper, const KeyRef& key,
                                            const proto::ClientFrame& request) {
  using Frame = proto::ServerFrame;
  const auto done = [](Frame& frame, Ok) { frame.mutable_done(); };
  switch (request.request_case()) {
    case proto::ClientFrame::kCreateToken:
      return access_reply(registry->create_token(key->provider, request.create_token()),
                          [](Frame& frame, proto::Token token) { *frame.mutable_token() = std::move(token); });
    case proto::ClientFrame::kListTokens:
      return access_reply(registry->list_tokens(key->provider, request.list_tokens()),
                          [](Frame& frame, proto::TokenList page) { *frame.mutable_token_list() = std::move(page); });
    case proto::ClientFrame::kRevokeToken:
      return access_reply(registry->revoke_token(key->provider, request.revoke_token().id()), done);
    case proto::ClientFrame::kCreateKey:
      return access_reply(registry->create_key(key, request.create_key()), done);
    case proto::ClientFrame::kListKeys:
      return access_reply(registry->list_keys(key),
                          [](Frame& frame, proto::KeyList keys) { *frame.mutable_key_list() = std::move(keys); });
    case proto::ClientFrame::kRevokeKey:
      return access_reply(registry->revoke_key(key, request.revoke_key().label()), done);
    default:
      const proto::Describe& describe = request.describe();
      const std::string provider = key && describe.token().empty() ? key->provider : "";
      return access_reply(doorkeeper->check(describe.function_id(), provider, describe.token()),
                          [](Frame& frame, const Pass& pass) {
                            *frame.mutable_function_info()->mutable_signed_manifest() = pass.function->signed_manifest;
                          });
  }
}

}  // namespace tfaas
