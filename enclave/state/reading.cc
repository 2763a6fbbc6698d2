#include "enclave/state/reading.h"

#include <array>

#include "boundary/json.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas::state {
namespace {

constexpr size_t kMaxCachedBlobBytes = 256 * kKiB;
// Each keeps a leaf in memory until all have theirs, whatever the cache's size.
constexpr size_t kGetsAtOnce = 2048;
constexpr size_t kBlobBytesAtOnce = 8 * kMiB;
// A page ends early rather than pass more expired keys than this.
constexpr size_t kMaxSkippedKeys = 10'000;

void append_json_key(Bytes& json, ByteView key) { json += boundary::json_string(key.substr(1)); }

Answer answer_with(const proto::StateEntry& entry, Bytes value) {
  return {Answer::Kind::kValue, static_cast<double>(entry.version()), std::move(value), entry.is_bytes()};
}

// Nothing if its blob has yet to be read.
std::optional<Answer> answer_of(proto::StateEntry& entry, NodeCache& cache, uint64_t now_ms) {
  if (!is_live(entry, now_ms)) return Answer{};
  if (!entry.has_blob()) return answer_with(entry, std::move(*entry.mutable_value()));
  const NodeRef cached = cache.find(entry.blob().pieces(0));
  return cached ? std::optional(answer_with(entry, Bytes((*cached)[0].value))) : std::nullopt;
}

Task<Result<Answer>> read_long_value(SealedTree* tree, NodeCache* cache, proto::StateEntry entry) {
  auto value = co_await tree->records().read_blob(entry.blob());
  if (!value) co_return value.failure();
  // Its place is as good a name as a node's.
  if (value->size() <= kMaxCachedBlobBytes)
    cache->add(entry.blob().pieces(0), std::make_shared<const Node>(false, std::array{Node::Entry{"", *value}}));
  co_return answer_with(entry, std::move(*value));
}

void finish(Requests& reads, Requests::iterator request, Result<Answer> answer) {
  request->on_done(std::move(answer));
  reads.erase(request);
}

Task<Result<>> answer_gets(SealedTree* tree, NodeCache* cache, Requests* reads, uint64_t now_ms) {
  std::vector<Nodes::Lookup> lookups;
  std::vector<Requests::iterator> gets;
  for (auto request = reads->begin(); request != reads->end() && gets.size() < kGetsAtOnce; ++request) {
    if (request->kind == Request::Kind::kGet) lookups.push_back({gets.emplace_back(request)->key});
  }
  if (auto found = co_await tree->nodes().find_all(tree->head().root(), &lookups); !found) co_return found;

  std::vector<std::pair<Requests::iterator, Task<Result<Answer>>>> long_reads;
  size_t blob_bytes = 0;
  for (size_t i = 0; i < gets.size(); ++i) {
    auto entry = parse_entry(lookups[i].value.value_or(""));
    if (!entry) {
      finish(*reads, gets[i], entry.failure());
    } else if (std::optional<Answer> answer = lookups[i].value ? answer_of(*entry, *cache, now_ms) : Answer{}) {
      finish(*reads, gets[i], std::move(*answer));
    } else if (blob_bytes < kBlobBytesAtOnce) {
      blob_bytes += entry->blob_bytes();
      long_reads.emplace_back(gets[i], read_long_value(tree, cache, std::move(*entry)));
    }
  }
  Result<> outcome = Ok{};
  for (const auto& [request, reading] : long_reads) {
    auto answer = co_await reading;
    if (!answer) outcome = answer.failure();
    if (answer) finish(*reads, request, std::move(answer));
  }
  co_return outcome;
}

Failure lacks_change(uint64_t sequence) {
  return {proto::ERROR_CODE_INTEGRITY, "A function's state was rolled back or forked: it lacks change " +
                                           std::to_string(sequence) + ", which this client has seen."};
}

}  // namespace

std::optional<Answer> answer_from_cache(SealedTree& tree, NodeCache& cache, ByteView key, uint64_t now_ms) {
  Nodes::Lookup lookup{key};
  if (!tree.nodes().find_in_cache(tree.head().root(), lookup)) return std::nullopt;
  if (!lookup.value) return Answer{};
  auto entry = parse_entry(*lookup.value);
  return entry ? answer_of(*entry, cache, now_ms) : std::nullopt;
}

Task<Result<>> answer_reads(SealedTree* tree, NodeCache* cache, Requests* reads, uint64_t now_ms) {
  // So that a flood of lists holds up neither the enclave nor this state's writes.
  constexpr size_t kListsAtOnce = 32;
  if (auto answered = co_await answer_gets(tree, cache, reads, now_ms); !answered) co_return answered;
  size_t list_count = 0;
  for (auto next = reads->begin(); next != reads->end();) {
    const auto request = next++;
    if (request->kind == Request::Kind::kList && list_count++ < kListsAtOnce) {
      auto page = co_await read_page(tree, request->range, now_ms);
      if (!page) co_return page.failure();
      finish(*reads, request, Answer{.kind = Answer::Kind::kPage, .data = std::move(*page)});
    } else if (request->kind == Request::Kind::kCheck) {
      auto follows = co_await tree->extends(request->ancestor);
      if (!follows) co_return follows.failure();
      finish(*reads, request, *follows ? Result(Answer{}) : lacks_change(request->ancestor.sequence));
    }
  }
  if (list_count > kListsAtOnce) co_await tree->records().yield();
  co_return Ok{};
}

Task<Result<Bytes>> read_page(SealedTree* tree, Range range, uint64_t now_ms) {
  constexpr size_t kLeastScan = 16;
  Bytes json = R"({"keys":[)";
  Bytes last = range.after;
  size_t count = 0;
  size_t skipped_count = 0;
  for (Bytes from = std::max(range.prefix, last + '\0');; from = last + '\0') {
    const size_t wanted = std::max(kLeastScan, range.limit - count + 1);
    auto found = co_await tree->nodes().scan(tree->head().root(), from, wanted);
    if (!found) co_return found.failure();
    for (const proto::TreeEntry& stored : *found) {
      if (!stored.key().starts_with(range.prefix)) co_return json + "]}";
      auto entry = parse_entry(stored.value());
      if (!entry) co_return entry.failure();
      const bool is_listed = is_live(*entry, now_ms);
      if (is_listed ? count == range.limit : ++skipped_count > kMaxSkippedKeys) {
        append_json_key(json.append(R"(],"cursor":)"), last);
        co_return json + '}';
      }
      if (is_listed) append_json_key(count++ > 0 ? json.append(",") : json, stored.key());
      last = stored.key();
    }
    if (found->size() < wanted) co_return json + "]}";
  }
}

Bytes digest_of_page(ByteView page) { return to_hex(crypto::sha256(page)); }

}  // namespace tfaas::state
