// The registry's keys in its tree, and how their values are read. stored.proto says what each holds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "enclave/storage/tree.h"

namespace tfaas {

inline Bytes function_key(const std::string& id) { return "function/" + id; }
inline Bytes history_key(const std::string& id) { return "history/" + id; }
inline Bytes recording_key(const std::string& id) { return "recording/" + id; }
inline Bytes schedule_key(const std::string& id) { return "schedule/" + id; }
inline Bytes secret_key(std::string_view provider, const std::string& name) {
  return "secret/" + std::string(provider) + "/" + name;
}
inline Bytes state_key(const std::string& name) { return "state/" + name; }
inline Bytes deleted_state_key(const std::string& hex_id) { return "deleted-state/" + hex_id; }
inline Bytes usage_key(const std::string& provider) { return "usage/" + provider; }
inline Bytes keys_key(const std::string& provider) { return "keys/" + provider; }
// Takes "<provider>/<token id>".
inline Bytes token_key(const std::string& qualified_id) { return "token/" + qualified_id; }
inline Bytes domain_key(std::string_view provider, const std::string& hostname) {
  return "domain/" + std::string(provider) + "/" + hostname;
}

// By function id.
using FunctionEntries = std::map<std::string, proto::FunctionEntry>;

template <typename Message>
Result<Message> parse_value(const Bytes& value) {
  Message message;
  if (!message.ParseFromString(value)) return tampered("an entry of the registry is malformed");
  return message;
}

// An absent key reads as an empty message.
template <typename Message>
Task<Result<Message>> read_value(Tree* tree, Bytes key) {
  auto stored = co_await tree->get(std::move(key));
  if (!stored) co_return stored.failure();
  co_return parse_value<Message>(stored->value_or(""));
}

template <typename Message>
std::optional<Bytes> value_unless_empty(const Message& message) {
  return message.ByteSizeLong() == 0 ? std::nullopt : std::optional(message.SerializeAsString());
}

template <typename Message>
struct Page {
  std::vector<Message> entries;
  bool has_more = false;
};

// The first values whose keys start with `prefix`, and come after `prefix + after`.
template <typename Message>
Task<Result<Page<Message>>> read_page(Tree* tree, Bytes prefix, Bytes after) {
  constexpr size_t kPageSize = 256;
  auto found = co_await tree->scan(prefix + after + '\0', kPageSize + 1);
  if (!found) co_return found.failure();
  std::erase_if(*found, [&](const proto::TreeEntry& stored) { return !stored.key().starts_with(prefix); });

  Page<Message> page{.has_more = found->size() > kPageSize};
  if (page.has_more) found->pop_back();
  for (const proto::TreeEntry& stored : *found) {
    auto entry = parse_value<Message>(stored.value());
    if (!entry) co_return entry.failure();
    page.entries.push_back(std::move(*entry));
  }
  co_return page;
}

}  // namespace tfaas
