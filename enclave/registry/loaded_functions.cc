#include "enclave/registry/loaded_functions.h"

namespace tfaas {

FunctionRef LoadedFunctions::find(const std::string& id) const {
  const auto found = loaded_.find(id);
  return found == loaded_.end() ? nullptr : found->second.function.lock();
}

std::vector<std::string> LoadedFunctions::ids_of(const std::string& provider) const {
  std::vector<std::string> ids;
  const auto add_from = [&](const auto& functions) {
    for (const auto& entry : functions) {
      if (is_owner(provider, entry.first)) ids.push_back(entry.first);
    }
  };
  add_from(loaded_);
  add_from(loading_);
  return ids;
}

std::vector<std::pair<std::string, Bytes>> LoadedFunctions::origins() const {
  std::vector<std::pair<std::string, Bytes>> origins;
  for (const auto& [id, loaded] : loaded_) {
    if (!loaded.function.expired()) origins.emplace_back(id, loaded.origin);
  }
  for (const auto& [id, awaited] : loading_) origins.emplace_back(id, awaited.origin);
  return origins;
}

LoadedFunctions::Loading LoadedFunctions::load(const std::string& id, Bytes origin,
                                               const std::function<Loading()>& read) {
  Loading result;
  if (FunctionRef function = find(id)) {
    result.resolve(std::move(function));
  } else if (const auto started = loading_.find(id); started != loading_.end()) {
    started->second.waiters->push_back(result);
  } else {
    const Waiters waiters = std::make_shared<std::vector<Loading>>(1, result);
    loading_[id] = {waiters, std::move(origin)};
    read().then([this, id, waiters](Result<FunctionRef> function) {
      if (const auto current = loading_.find(id); current != loading_.end() && current->second.waiters == waiters) {
        if (function) remember(*function, std::move(current->second.origin));
        loading_.erase(current);
      }
      for (Loading& waiter : *waiters) waiter.resolve(function);
    });
  }
  return result;
}

FunctionRef LoadedFunctions::forget(const std::string& id) {
  loading_.erase(id);
  const auto forgotten = loaded_.extract(id);
  return forgotten ? forgotten.mapped().function.lock() : nullptr;
}

// A function may be freed on any thread, without the lock, so its entry here is left for a sweep.
void LoadedFunctions::remember(const FunctionRef& function, Bytes origin) {
  if (loaded_.size() >= sweep_at_count_) {
    std::erase_if(loaded_, [](const auto& entry) { return entry.second.function.expired(); });
    sweep_at_count_ = 2 * loaded_.size();
  }
  loaded_[function->id] = {function, std::move(origin)};
}

}  // namespace tfaas
