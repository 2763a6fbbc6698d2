#include "enclave/registry/move.h"

#include "enclave/logs/log_batch.h"
#include "enclave/registry/entries.h"
#include "enclave/registry/key_list.h"
#include "enclave/registry/stored_function.h"
#include "enclave/replay/chain.h"
#include "enclave/state/upkeep.h"
#include "enclave/storage/tree.h"
#include "tfaas/state.pb.h"

namespace tfaas {
namespace {

// The source's keys may be in bad hands, so a function needs its provider's signature again.
Task<Result<proto::FunctionEntry>> move_version(Records* source, std::string realm, std::string id,
                                                proto::FunctionEntry entry, Records::Batch* batch) {
  if (!is_function_id(id)) co_return tampered("an entry of the registry is malformed");
  auto function = co_await read_function(source, id, entry);
  if (!function) co_return function.failure();
  if (!is_signed_by(*function, provider_of(id), realm)) co_return tampered("a function is not its provider's");
  auto source_map = co_await source->read_blob(entry.source_map());
  if (!source_map) co_return source_map.failure();
  const Time deployed_at{std::chrono::milliseconds(entry.summary().deployed_at_ms())};
  proto::FunctionEntry moved = store_function(*function, *source_map, deployed_at, *batch);
  copy_numbers(entry, moved);
  co_return moved;
}

Task<Result<Bytes>> move_function(Records* source, std::string realm, std::string id, Bytes value,
                                  Records::Batch* batch) {
  auto entry = parse_value<proto::FunctionEntry>(value);
  if (entry) entry = co_await move_version(source, std::move(realm), std::move(id), *entry, batch);
  if (!entry) co_return entry.failure();
  co_return entry->SerializeAsString();
}

Task<Result<Bytes>> move_history(Records* source, std::string realm, std::string id, Bytes value,
                                 Records::Batch* batch) {
  auto history = parse_value<proto::FunctionHistory>(value);
  if (!history) co_return history.failure();
  for (proto::FunctionEntry& kept : *history->mutable_versions()) {
    auto moved = co_await move_version(source, realm, id, kept, batch);
    if (!moved) co_return moved.failure();
    kept = std::move(*moved);
    kept.clear_secrets();
  }
  co_return history->SerializeAsString();
}

// For an entry that names one blob.
template <typename Entry>
Task<Result<Bytes>> move_with_blob(Records* source, Bytes value, proto::Blob* (Entry::*blob_of)(),
                                   Records::Batch* batch) {
  auto entry = parse_value<Entry>(value);
  if (!entry) co_return entry.failure();
  proto::Blob& blob = *std::invoke(blob_of, *entry);
  auto contents = co_await source->read_blob(blob);
  if (!contents) co_return contents.failure();
  blob = batch->add_blob(*contents);
  co_return entry->SerializeAsString();
}

Task<Result<Bytes>> move_keys(Records* source, std::string realm, std::string provider, Bytes value,
                              Records::Batch* batch) {
  auto entry = parse_value<proto::KeysEntry>(value);
  if (!entry) co_return entry.failure();
  auto stored = co_await source->read_blob(entry->keys());
  if (!stored) co_return stored.failure();
  auto list = parse_value<proto::KeyList>(*stored);
  if (!list || !is_genuine(*list, provider, realm)) co_return tampered("a key is not its provider's");
  *entry->mutable_keys() = batch->add_blob(*stored);
  co_return entry->SerializeAsString();
}

// A state is a tree of its own, and keeps its id.
Task<Result<Bytes>> move_anchored_state(Records* source, Records* target, Bytes value) {
  auto anchor = parse_value<proto::StateAnchor>(value);
  if (!anchor) co_return anchor.failure();
  if (auto moved = co_await state::move_state(source, target, anchor->id()); !moved) co_return moved.failure();
  co_return value;
}

// Each kind of key needs a line here. A value that names records cannot be copied as it is.
Task<Result<Bytes>> move_entry(Records* source, std::string realm, proto::TreeEntry entry, Records::Batch* batch) {
  const size_t slash = entry.key().find('/');
  const std::string kind = entry.key().substr(0, slash);
  if (kind == "usage" || kind == "function") {
    const auto move_logs = kind == "usage" ? move_log_usage : move_log;
    if (auto moved = co_await move_logs(source, entry.key().substr(slash + 1), batch); !moved)
      co_return moved.failure();
  }
  if (kind == "recording") {
    if (auto moved = co_await move_chain(source, entry.key().substr(slash + 1), batch); !moved)
      co_return moved.failure();
  }
  if (kind == "usage" || kind == "recording") co_return entry.value();
  if (kind == "token" || kind == "deleted-state") co_return entry.value();
  if (kind == "schedule") {
    auto claim = co_await source->find(entry.key());
    if (!claim && claim.failure().code != proto::ERROR_CODE_INTEGRITY) co_return claim.failure();
    if (claim && *claim) batch->put(entry.key(), **claim);
    co_return entry.value();
  }
  if (kind == "keys") co_return co_await move_keys(source, realm, entry.key().substr(slash + 1), entry.value(), batch);
  if (kind == "domain")
    co_return co_await move_with_blob(source, entry.value(), &proto::DomainEntry::mutable_keys, batch);
  if (kind == "secret")
    co_return co_await move_with_blob(source, entry.value(), &proto::SecretEntry::mutable_value, batch);
  if (kind == "history")
    co_return co_await move_history(source, std::move(realm), entry.key().substr(slash + 1), entry.value(), batch);
  if (kind != "function") co_return bad_input("the registry holds a kind of entry that this runtime cannot move.");
  co_return co_await move_function(source, std::move(realm), entry.key().substr(slash + 1), entry.value(), batch);
}

// From 1, in the order of their names.
Task<Result<size_t>> position_of(Tree* tree, std::string function_id) {
  const std::string provider(provider_of(function_id));
  size_t position = 1;
  for (std::string after;;) {
    auto page = co_await read_page<proto::FunctionEntry>(tree, function_key(provider + "/"), after);
    if (!page) co_return page.failure();
    for (const proto::FunctionEntry& entry : page->entries) {
      after = entry.summary().name();
      if (function_id.substr(provider.size() + 1) == after) co_return position;
      ++position;
    }
    if (!page->has_more) co_return tampered("an entry of the registry is malformed");
  }
}

// The operator reads this, so it points the owner to a function without naming it.
Task<Failure> locate_damage(Tree* tree, Bytes key, Failure failure) {
  const std::string kind = key.substr(0, key.find('/'));
  const std::string name = key.substr(std::min(key.size(), kind.size() + 1));
  const bool is_state = kind == "state";
  std::string where = "a " + kind + " entry";
  if (is_state || kind == "function" || kind == "history") {
    auto position = co_await position_of(tree, is_state ? name.substr(0, name.rfind('/')) : name);
    where = position ? "function " + std::to_string(*position) + " in the `tfaas list`" : "a function";
  }
  where += " of the provider " + std::string(provider_of(name));
  if (is_state) {
    failure.message = "Stored data was changed or lost: the state of " + where +
                      ". That provider must run `tfaas lock --accept-rollback`, or if that does not help, delete the "
                      "function. Then try again. A backup with this damage cannot be restored: use another.";
  } else {
    failure.message += " The damage is in " + where + ".";
  }
  co_return failure;
}

}  // namespace

Task<Result<>> move_registry(Records* source, Records* target, std::string realm) {
  Tree from(*source, Records::kRegistryPlace);
  Tree to(*target, Records::kRegistryPlace);
  const Tree::ValueMover move_value = [&](proto::TreeEntry entry, Records::Batch* batch) -> Task<Result<Bytes>> {
    const Task<Result<Bytes>> moving = entry.key().starts_with(state_key(""))
                                           ? move_anchored_state(source, target, entry.value())
                                           : move_entry(source, realm, entry, batch);
    auto moved = co_await moving;
    if (moved || moved.failure().code != proto::ERROR_CODE_INTEGRITY) co_return moved;
    co_return co_await locate_damage(&from, entry.key(), moved.failure());
  };
  co_return co_await to.create_from(&from, move_value);
}

}  // namespace tfaas
