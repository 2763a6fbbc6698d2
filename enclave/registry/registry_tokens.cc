#include "enclave/access/bearer.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/registry/entries.h"
#include "enclave/registry/registry.h"

namespace tfaas {
namespace {

constexpr size_t kTokenIdBytes = 8;
constexpr size_t kMaxTokensPerFunction = 1000;
constexpr size_t kMaxTokenLabelBytes = 128;
constexpr uint64_t kMaxTokenLifetimeMs = uint64_t{100} * 365 * 24 * 3600 * 1000;
// What each counts for in its provider's quota. None takes more.
constexpr int64_t kTokenQuotaBytes = 512;

// A token's id starts with its function's name, so this is also its function's id and more.
std::string qualified_token_id(const std::string& function_id, ByteView sha256) {
  return function_id + "." + to_hex(sha256.substr(0, kTokenIdBytes));
}

bool has_expired(const proto::Token& token, Time now) {
  return token.expires_at_ms() != 0 && static_cast<uint64_t>(to_unix_ms(now)) >= token.expires_at_ms();
}

// Only hashes are compared, so the time that it takes tells nothing of a token.
Result<Caller> holder_of(const proto::TokenEntry& entry, ByteView sha256, Time now) {
  if (entry.sha256() != sha256) return bearer_refused();
  if (has_expired(entry.summary(), now))
    return unauthorized("This token has expired. Ask the function's owner for a new one.");
  return Caller{.kind = Caller::Kind::kToken, .id = entry.summary().id(), .label = entry.summary().label()};
}

Result<> check_token_request(const proto::CreateToken& request) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (request.label().size() > kMaxTokenLabelBytes || std::ranges::any_of(request.label(), is_control))
    return bad_input("A token's label is at most 128 bytes, with no control characters.");
  if (request.lifetime_ms() > kMaxTokenLifetimeMs)
    return bad_input("A token expires within 100 years. Leave the expiry out for one that never does.");
  return Ok{};
}

Task<Result<std::vector<proto::Token>>> read_tokens_of(Tree* tree, std::string function_id) {
  std::vector<proto::Token> tokens;
  for (std::string after;;) {
    auto page = co_await read_page<proto::TokenEntry>(tree, token_key(function_id + "."), after);
    if (!page) co_return page.failure();
    for (const proto::TokenEntry& entry : page->entries) tokens.push_back(entry.summary());
    if (!page->has_more) co_return tokens;
    after = tokens.back().id().substr(tokens.back().id().find('.') + 1);
  }
}

}  // namespace

std::optional<Caller> Registry::recall_token(const std::string& function_id, std::string_view token) {
  if (!follower_.may_trust_memory()) return std::nullopt;
  const Bytes sha256 = crypto::sha256(token);
  const proto::TokenEntry* entry = known_tokens_.find(qualified_token_id(function_id, sha256));
  if (entry == nullptr) return std::nullopt;
  Result<Caller> holder = holder_of(*entry, sha256, clock_.now());
  return holder ? std::optional(std::move(*holder)) : std::nullopt;
}

Task<Result<Caller>> Registry::check_token(std::string function_id, std::string token) {
  const Bytes sha256 = crypto::sha256(std::exchange(token, {}));
  const std::string id = qualified_token_id(function_id, sha256);
  const auto attempt = [&]() -> Task<Result<Caller>> {
    auto entry = co_await read_value<proto::TokenEntry>(&tree_, token_key(id));
    if (!entry) co_return entry.failure();
    Result<Caller> holder = holder_of(*entry, sha256, clock_.now());
    if (holder) known_tokens_.put(id, *entry, kTokenQuotaBytes);
    co_return holder;
  };
  co_return co_await read_tree<Caller>(attempt);
}

Task<Result<proto::Token>> Registry::create_token(std::string provider, proto::CreateToken request) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted.failure();
  if (auto valid = check_token_request(request); !valid) co_return valid.failure();
  co_return co_await change_tree<proto::Token>([&] { return commit_token(provider, request); }, request.ByteSizeLong());
}

Task<Result<proto::Token>> Registry::commit_token(std::string provider, proto::CreateToken request) {
  const std::string function_id = provider + "/" + request.function_name();
  if (auto function = co_await read_entry(provider, function_id); !function) co_return function.failure();
  auto others = co_await read_tokens_of(&tree_, function_id);
  if (!others) co_return others.failure();

  const Time now = clock_.now();
  Change change(tree_, provider, Records::Batch(records_));
  if (others->size() >= kMaxTokensPerFunction) {
    std::erase_if(*others, [&](const proto::Token& other) { return !has_expired(other, now); });
    if (others->empty()) co_return too_large("A function has at most 1,000 tokens. Revoke some, or use `config.jwt`.");
    for (const proto::Token& expired : *others) drop_token(provider + "/" + expired.id(), change);
  }

  const std::string token =
      std::string(kTokenPrefix) + provider + "_" + to_hex(crypto::random_bytes(crypto::kKeyBytes));
  proto::TokenEntry entry;
  entry.set_sha256(crypto::sha256(token));
  const std::string id = qualified_token_id(function_id, entry.sha256());
  proto::Token& summary = *entry.mutable_summary();
  summary.set_id(id.substr(provider.size() + 1));
  summary.set_label(request.label());
  summary.set_created_at_ms(static_cast<uint64_t>(to_unix_ms(now)));
  if (request.lifetime_ms() != 0) summary.set_expires_at_ms(summary.created_at_ms() + request.lifetime_ms());
  change.set(token_key(id), entry.SerializeAsString(), kTokenQuotaBytes);
  if (auto committed = co_await commit(&change); !committed) co_return committed.failure();
  summary.set_token(token);
  co_return summary;
}

Task<Result<proto::TokenList>> Registry::list_tokens(std::string provider, proto::ListTokens request) {
  const auto attempt = [&]() -> Task<Result<Page<proto::TokenEntry>>> {
    std::string id_prefix;
    if (!request.function_name().empty()) {
      auto function = co_await read_entry(provider, provider + "/" + request.function_name());
      if (!function) co_return function.failure();
      id_prefix = request.function_name() + ".";
    }
    std::string after = request.after_id().substr(std::min(id_prefix.size(), request.after_id().size()));
    co_return co_await read_page<proto::TokenEntry>(&tree_, token_key(provider + "/" + id_prefix), std::move(after));
  };
  auto found = co_await read_tree<Page<proto::TokenEntry>>(attempt, request.ByteSizeLong());
  if (!found) co_return found.failure();
  proto::TokenList page;
  page.set_has_more(found->has_more);
  for (const proto::TokenEntry& entry : found->entries) *page.add_tokens() = entry.summary();
  co_return page;
}

Task<Result<>> Registry::revoke_token(std::string provider, std::string id) {
  if (are_commits_stopped_) co_return misdirected();
  const auto attempt = [&]() -> Task<Result<>> {
    auto entry = co_await read_value<proto::TokenEntry>(&tree_, token_key(provider + "/" + id));
    if (!entry) co_return entry.failure();
    if (!entry->has_summary())
      co_return Failure{proto::ERROR_CODE_NOT_FOUND, "You have no token with that id here. See `tfaas token list`."};
    Change change(tree_, provider, Records::Batch(records_));
    drop_token(provider + "/" + id, change);
    co_return co_await commit(&change);
  };
  co_return co_await change_tree<Ok>(attempt, id.size());
}

Task<Result<>> Registry::drop_tokens(std::string function_id, Change* change) {
  auto tokens = co_await read_tokens_of(&tree_, function_id);
  if (!tokens) co_return tokens.failure();
  const std::string prefix = std::string(provider_of(function_id)) + "/";
  for (const proto::Token& token : *tokens) drop_token(prefix + token.id(), *change);
  co_return Ok{};
}

void Registry::drop_token(const std::string& qualified_id, Change& change) {
  known_tokens_.erase(qualified_id);
  change.set(token_key(qualified_id), std::nullopt, -kTokenQuotaBytes);
}

}  // namespace tfaas
