#include "enclave/channel/state_requests.h"

namespace tfaas {
namespace {

Result<state::Request> state_request_of(const proto::UseState& use, Bytes payload) {
  using state::Write;
  state::Request request;
  Bytes key = state::kKeySpace + use.key();
  switch (use.action()) {
    case proto::UseState::GET:
      request.kind = state::Request::Kind::kGet;
      request.key = std::move(key);
      break;
    case proto::UseState::LIST:
      request.kind = state::Request::Kind::kList;
      request.range = {std::move(key), state::kKeySpace + use.cursor(), use.limit()};
      break;
    case proto::UseState::SET:
      request.writes.push_back({Write::Kind::kSet, std::move(key), static_cast<double>(use.ttl_ms()),
                                std::move(payload), use.encoding() == proto::ENCODING_BYTES});
      break;
    case proto::UseState::REMOVE:
      request.writes.push_back({Write::Kind::kDelete, std::move(key)});
      break;
    case proto::UseState::INCREMENT:
      request.writes.push_back({Write::Kind::kIncrement, std::move(key), use.amount()});
      break;
    default:
      return bad_input("This host does not know that request. Use the host's version of tfaas.");
  }
  if (const Result<> fits = state::check_request(request); !fits) return fits.failure();
  return request;
}

Task<Result<ManagementReply>> use_state(Registry* registry, std::string provider, proto::UseState use, Bytes payload) {
  auto request = state_request_of(use, std::move(payload));
  if (!request) co_return request.failure();
  auto opened = co_await registry->open_own_state(std::move(provider), use.name());
  if (!opened) co_return opened.failure();
  auto answer = co_await state::ask(**opened, std::move(*request));
  if (!answer) co_return answer.failure();
  ManagementReply reply{.payload = std::move(answer->data)};
  proto::StateAnswer& head = *reply.header.mutable_state_answer();
  head.set_is_found(answer->kind == state::Answer::Kind::kValue);
  head.set_encoding(answer->is_bytes ? proto::ENCODING_BYTES : proto::ENCODING_JSON);
  if (answer->kind == state::Answer::Kind::kNumber) head.set_sum(answer->number);
  if (const proto::Checkpoint* latest = (*opened)->checkpoint()) *reply.header.add_state_checkpoints() = *latest;
  co_return reply;
}

}  // namespace

bool is_state_request(const proto::ClientFrame& request) {
  return request.has_use_state() || request.has_accept_state_rollback() || !request.present().state_id().empty();
}

Task<Result<ManagementReply>> manage_state(Registry* registry, KeyRef key, proto::ClientFrame request, Bytes payload) {
  if (request.has_use_state())
    co_return co_await use_state(registry, key->provider, request.use_state(), std::move(payload));
  ManagementReply reply;
  reply.header.mutable_done();
  if (request.has_accept_state_rollback()) {
    auto accepted = co_await registry->states().accept_rollback(key->provider);
    if (!accepted) co_return accepted.failure();
    co_return reply;
  }
  auto is_there = co_await registry->states().check(request.present());
  if (!is_there) co_return is_there.failure();
  if (!*is_there) reply.header.set_deleted_state_id(request.present().state_id());
  co_return reply;
}

}  // namespace tfaas
