#include "enclave/storage/host_store.h"

namespace tfaas {
namespace {

Failure store_failure(const proto::StoreReply& reply) {
  if (reply.is_damaged()) return tampered("the store's files are damaged");
  return {proto::ERROR_CODE_UNAVAILABLE,
          "The store failed (" + from_host(reply.error()) + "). Try again, or tell the operator."};
}

}  // namespace

Failure tampered(const std::string& what) {
  return {proto::ERROR_CODE_INTEGRITY,
          "Stored data was changed or lost: " + what +
              ". Deploy the function again; if that fails too, the operator must restore the data folder from a copy."};
}

Task<Result<std::optional<Bytes>>> HostStore::get(Bytes name, Shelf shelf) {
  proto::StoreRequest request;
  request.set_is_for_source(shelf == Shelf::kSource);
  request.set_get(std::move(name));
  proto::StoreReply reply = co_await send(std::move(request));
  if (!reply.error().empty()) co_return store_failure(reply);
  co_return reply.has_value() ? std::optional(std::move(*reply.mutable_value())) : std::nullopt;
}

Task<Result<>> HostStore::commit(proto::Commit commit) {
  proto::StoreRequest request;
  *request.mutable_commit() = std::move(commit);
  return write(std::move(request));
}

Task<Result<>> HostStore::save_sealed_realm(Bytes sealed) {
  proto::StoreRequest request;
  request.set_save_sealed_realm(std::move(sealed));
  return write(std::move(request));
}

Task<Result<proto::StoreReply>> HostStore::keep_usage(proto::KeepUsage usage) {
  proto::StoreRequest request;
  *request.mutable_keep_usage() = std::move(usage);
  return ask(std::move(request));
}

Task<Result<proto::StoreReply>> HostStore::get_usage(proto::GetUsage usage) {
  proto::StoreRequest request;
  *request.mutable_get_usage() = std::move(usage);
  return ask(std::move(request));
}

Task<Result<proto::StoreReply>> HostStore::ask(proto::StoreRequest request) {
  proto::StoreReply reply = co_await send(std::move(request));
  if (!reply.error().empty()) co_return store_failure(reply);
  co_return reply;
}

Task<Result<>> HostStore::write(proto::StoreRequest request) {
  const proto::StoreReply reply = co_await send(std::move(request));
  if (!reply.error().empty()) co_return store_failure(reply);
  if (reply.is_conflict()) co_return conflict();
  co_return Ok{};
}

Task<proto::StoreReply> HostStore::send(proto::StoreRequest request) {
  request.set_id(++last_id_);
  proto::EnclaveMessage message;
  *message.mutable_store_request() = std::move(request);
  host_.send(message);
  return pending_[last_id_];
}

void HostStore::on_reply(proto::StoreReply reply) {
  if (auto request = pending_.extract(reply.id())) request.mapped().resolve(std::move(reply));
}

}  // namespace tfaas
