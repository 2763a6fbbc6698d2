// What a node does about other nodes' changes. follower.h says when it learns of them.
#include "enclave/registry/registry.h"

namespace tfaas {

Task<Result<>> Registry::catch_up() {
  if (!settings_.is_store_shared) co_return Ok{};
  co_return co_await read_tree<Ok>([]() -> Task<Result<>> { co_return Ok{}; });
}

void Registry::supervise(Time now) {
  if (now < next_alarm()) return;
  is_polling_ = true;
  catch_up().then([this](const Result<>&) { is_polling_ = false; });
}

Task<Result<>> Registry::review_memory() {
  known_tokens_.clear();
  for (const Bytes& key : sites_.keys()) {
    auto entry = co_await read_value<proto::DomainEntry>(&tree_, key);
    if (!entry && entry.failure().code != proto::ERROR_CODE_INTEGRITY) co_return entry.failure();
    sites_.forget_unless(key, entry ? std::optional(entry->keys().SerializeAsString()) : std::nullopt);
  }
  if (auto reviewed = co_await review_keys(); !reviewed) co_return reviewed;
  for (const auto& [id, origin] : loaded_.origins()) {
    auto places = co_await locate_function(std::string(provider_of(id)), id);
    if (places && places->origin() == origin) continue;
    if (!places && places.failure().code == proto::ERROR_CODE_UNAVAILABLE) co_return places.failure();
    unload(id);
    if (!places && places.failure().code == proto::ERROR_CODE_NOT_FOUND) settings_.on_deleted(id);
  }
  co_return Ok{};
}

// Each deploy and each new value is stored at new places.
Bytes Registry::FunctionPlaces::origin() const {
  Bytes origin = entry.signed_manifest().SerializeAsString();
  for (const auto& [name, value] : secrets) origin += name + '\0' + value.SerializeAsString();
  return origin;
}

}  // namespace tfaas
