#include "enclave/registry/quota.h"
#include "enclave/registry/registry.h"

namespace tfaas {
namespace {

// Of a provider whom this node's operator has neither admitted nor denied: another node's has admitted it.
constexpr uint64_t kDefaultStateBytes = 1024 * kMiB;

// By the rest of their keys.
Task<Result<state::Directory::Ids>> read_state_ids(Tree* tree, Bytes prefix, Bytes under) {
  constexpr size_t kPageSize = 64;
  state::Directory::Ids ids;
  for (Bytes from = prefix + under;;) {
    auto found = co_await tree->scan(from, kPageSize);
    if (!found) co_return found.failure();
    for (const proto::TreeEntry& stored : *found) {
      if (!stored.key().starts_with(prefix + under)) co_return ids;
      auto anchor = parse_value<proto::StateAnchor>(stored.value());
      if (!anchor) co_return anchor.failure();
      ids[stored.key().substr(prefix.size())] = anchor->id();
    }
    if (found->size() < kPageSize) co_return ids;
    from = found->back().key() + '\0';
  }
}

Bytes anchor_of(const Bytes& id) {
  proto::StateAnchor anchor;
  anchor.set_format_version(1);
  anchor.set_id(id);
  return anchor.SerializeAsString();
}

Task<Result<Bytes>> read_state_id(Tree* tree, std::string name) {
  auto anchor = co_await read_value<proto::StateAnchor>(tree, state_key(name));
  if (!anchor) co_return anchor.failure();
  if (anchor->format_version() > 1) co_return bad_input("This state is from a newer tfaas. Upgrade the host.");
  co_return anchor->id();
}

bool is_kept(const Versions& versions, ByteView scope) {
  const auto has_scope = [&](const proto::FunctionEntry& entry) { return to_hex(entry.summary().hash()) == scope; };
  return scope.empty() || has_scope(versions.current) || std::ranges::any_of(versions.history.versions(), has_scope);
}

}  // namespace

state::States::Settings Registry::state_settings() {
  return {.now = [this] { return clock_.now(); },
          .max_bytes_of = std::bind_front(&Registry::max_state_bytes, this),
          .checkpoint_key = settings_.checkpoint_key};
}

uint64_t Registry::max_state_bytes(const std::string& provider) const {
  if (auto quota = quota_of(admission_, provider)) return quota->max_bytes();
  return std::ranges::count(admission_.denied_providers(), provider) > 0 ? 0 : kDefaultStateBytes;
}

Task<Result<state::StateRef>> Registry::open_own_state(std::string provider, std::string name) {
  const std::string id = provider + "/" + name;
  auto entry = co_await read_tree<proto::FunctionEntry>([&] { return read_entry(provider, id); });
  if (!entry) co_return entry.failure();
  if (entry->is_state_sealed()) {
    co_return unauthorized("The state of \"" + name +
                           "\" is sealed to its code by kvScope: \"hash\", so only that code can read or change it.");
  }
  co_return co_await states_.open(state::shared_name(id));
}

Task<bool> Registry::may_use_state(FunctionRef function) {
  if (function->state || !function->manifest.calls().empty()) co_return true;
  auto ids = co_await read_tree<Ids>([&] { return read_state_ids(&tree_, state_key(""), function->id + "/"); });
  co_return ids && !ids->empty();
}

Task<Result<Bytes>> Registry::find_state(std::string name) {
  co_return co_await read_tree<Bytes>([&] { return read_state_id(&tree_, name); });
}

Task<Result<Bytes>> Registry::add_state(std::string name, Bytes id) {
  // Over a shared store, a successor follows this run's commits as it does another node's.
  if (are_commits_stopped_ && !settings_.is_store_shared) {
    co_return Failure{proto::ERROR_CODE_UNAVAILABLE,
                      "The enclave is being replaced, and cannot make this function's state. Try again."};
  }
  co_return co_await change_tree<Bytes>([&] { return commit_state(name, id); });
}

Task<Result<Bytes>> Registry::commit_state(std::string name, Bytes id) {
  auto known = co_await read_state_id(&tree_, name);
  if (!known || !known->empty()) co_return known;
  const std::string function_id = name.substr(0, name.rfind('/'));
  auto versions = co_await read_versions(&tree_, function_id);
  if (!versions) co_return versions.failure();
  if (!versions->current.has_summary()) co_return state::deleted();
  auto others = co_await read_state_ids(&tree_, state_key(function_id + "/"), "");
  if (!others) co_return others.failure();

  Tree::Changes changes;
  changes[state_key(name)] = anchor_of(id);
  // Or each deploy of sealed code would add a quota's worth.
  for (const auto& [scope, other] : *others) {
    if (std::ssize(*others) <= kMaxVersions || is_kept(*versions, scope)) continue;
    changes[state_key((function_id + "/").append(scope))] = std::nullopt;
    changes[deleted_state_key(to_hex(other))] = anchor_of(other);
  }
  auto committed = co_await tree_.commit(std::move(changes), Records::Batch(records_));
  co_return committed ? Result(id) : committed.failure();
}

Task<Result<state::Directory::Ids>> Registry::list_states(std::string provider) {
  co_return co_await read_tree<Ids>([&] { return read_state_ids(&tree_, state_key(""), provider + "/"); });
}

Task<Result<state::Directory::Ids>> Registry::list_deleted_states() {
  co_return co_await read_tree<Ids>([&] { return read_state_ids(&tree_, deleted_state_key(""), ""); });
}

Task<Result<>> Registry::forget_deleted_state(Bytes id) {
  if (are_commits_stopped_) co_return misdirected();
  Tree::Changes changes;
  changes[deleted_state_key(to_hex(id))];
  co_return co_await change_tree<Ok>([&] { return tree_.commit(changes, Records::Batch(records_)); });
}

Task<Result<>> Registry::drop_states(std::string function_id, Change* change) {
  auto ids = co_await read_state_ids(&tree_, state_key(""), function_id + "/");
  if (!ids) co_return ids.failure();
  for (const auto& [name, id] : *ids) {
    change->set(state_key(name), std::nullopt, 0);
    change->set(deleted_state_key(to_hex(id)), anchor_of(id), 0);
  }
  co_return Ok{};
}

}  // namespace tfaas
