#include "enclave/registry/stored_secrets.h"

#include <set>
#include <vector>

namespace tfaas {
namespace {

// Keeps the message within what a client reads.
constexpr size_t kMaxNamesShown = 1000;

std::string listed(const std::set<std::string>& names) {
  std::string text;
  size_t count = 0;
  for (const std::string& name : names) {
    if (++count > kMaxNamesShown) return text + " and more";
    text += (count == 1 ? "" : count == names.size() ? " and " : ", ") + name;
  }
  return text;
}

// What follows "needs ".
std::string describe_missing(const std::set<std::string>& names) {
  if (names.size() == 1) {
    return "the secret " + listed(names) + ", which is not set on this host. Run `tfaas secret set " + listed(names) +
           "`.";
  }
  return "the secrets " + listed(names) + ", which are not set on this host. Run `tfaas secret set " + *names.begin() +
         "` and the same for each, or `tfaas secret import <file>`.";
}

}  // namespace

Task<Result<SecretPlaces>> locate_secrets(Tree* tree, std::string function_id, const proto::FunctionEntry* entry) {
  SecretPlaces places;
  for (const std::string& name : entry->secrets()) {
    auto secret = co_await read_value<proto::SecretEntry>(tree, secret_key(provider_of(function_id), name));
    if (!secret) co_return secret.failure();
    if (secret->has_summary()) places[name] = secret->value();
  }
  co_return places;
}

Task<Result<>> check_secrets_exist(Tree* tree, const FunctionEntries* entries) {
  std::set<std::string> functions;
  std::set<std::string> missing;
  for (const auto& [id, entry] : *entries) {
    if (entry.secrets().empty() || missing.size() > kMaxNamesShown) continue;
    auto places = co_await locate_secrets(tree, id, &entry);
    if (!places) co_return places.failure();
    for (const std::string& name : entry.secrets()) {
      if (places->contains(name)) continue;
      missing.insert(name);
      functions.insert('"' + entry.summary().name() + '"');
    }
  }
  if (missing.empty()) co_return Ok{};
  co_return bad_input("Nothing changed: " + listed(functions) + (functions.size() == 1 ? " needs " : " need ") +
                      describe_missing(missing));
}

Task<Result<Secrets>> read_secrets(Records* records, SecretPlaces places) {
  std::vector<std::pair<std::string, Task<Result<Bytes>>>> reads;
  reads.reserve(places.size());
  for (auto& [name, blob] : places) reads.emplace_back(name, records->read_blob(std::move(blob)));
  Secrets secrets;
  for (const auto& [name, reading] : reads) {
    auto value = co_await reading;
    if (!value) co_return value.failure();
    secrets[name] = std::move(*value);
  }
  co_return secrets;
}

Failure secrets_deleted(const Function& function, bool is_for_owner) {
  if (!is_for_owner)
    return {proto::ERROR_CODE_UNAVAILABLE, "This function lacks a secret that it needs. Tell its provider."};
  std::set<std::string> missing;
  for (const std::string& name : function.manifest.secrets()) {
    if (!function.secrets.contains(name)) missing.insert(name);
  }
  return {proto::ERROR_CODE_UNAVAILABLE, '"' + function.manifest.name() + "\" needs " + describe_missing(missing)};
}

}  // namespace tfaas
