#include "enclave/storage/nodes.h"

#include <algorithm>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

// A write rewrites one node of each level. A record costs about as much as 2 KiB of its contents do.
constexpr size_t kMaxNodeEntries = 48;
constexpr size_t kMaxNodeBytes = 3 * kKiB;
// However long they are, so that a branch has several children.
constexpr size_t kUnsplitEntries = 6;

}  // namespace

Task<Result<NodeRef>> Nodes::read(ByteView place) {
  if (NodeRef known = cache_.find(place)) co_return known;
  if (place.empty()) co_return std::make_shared<const Node>(false, Views());
  const Bytes own_place(place);
  auto stored = co_await records_.read(own_place);
  if (!stored) co_return stored.failure();
  NodeRef node = Node::parse(*stored);
  if (!node) co_return tampered("a node is malformed");
  cache_.add(own_place, node);
  co_return node;
}

std::optional<ByteView> Nodes::descend(ByteView root, Lookup& lookup) {
  if (root.empty()) return std::nullopt;
  while (!lookup.node || lookup.node->is_branch()) {
    const ByteView place = lookup.node ? (*lookup.node)[lookup.node->child_for(lookup.key)].value : root;
    NodeRef child = cache_.find(place);
    if (!child) return place;
    lookup.node = std::move(child);
  }
  const Node& leaf = *lookup.node;
  const size_t index = leaf.lower_bound(lookup.key);
  if (index < leaf.size() && leaf[index].key == lookup.key) lookup.value = leaf[index].value;
  return std::nullopt;
}

bool Nodes::find_in_cache(ByteView root, Lookup& lookup) { return !descend(root, lookup); }

Task<Result<>> Nodes::find_all(Bytes root, std::vector<Lookup>* lookups) {
  std::vector<Lookup*> open;
  for (Lookup& lookup : *lookups) open.push_back(&lookup);
  while (!open.empty()) {
    std::map<ByteView, std::vector<Lookup*>> by_place;
    for (Lookup* lookup : std::exchange(open, {})) {
      if (const std::optional<ByteView> place = descend(root, *lookup)) by_place[*place].push_back(lookup);
    }
    std::vector<Task<Result<NodeRef>>> reads;
    reads.reserve(by_place.size());
    for (const auto& [place, waiting] : by_place) reads.push_back(read(place));
    // Each read is awaited, as none may outlive this object.
    std::optional<Failure> failure;
    auto next_read = reads.begin();
    for (const auto& [place, waiting] : by_place) {
      auto node = co_await *next_read++;
      if (!node) failure = node.failure();
      if (!node) continue;
      for (Lookup* lookup : waiting) open.emplace_back(lookup)->node = *node;
    }
    if (failure) co_return *failure;
  }
  co_return Ok{};
}

Task<Result<std::optional<Bytes>>> Nodes::find(Bytes root, Bytes key) {
  std::vector<Lookup> lookups(1, Lookup{key});
  if (auto found = co_await find_all(std::move(root), &lookups); !found) co_return found.failure();
  co_return std::optional<Bytes>(lookups.front().value);
}

Task<Result<Nodes::Entries>> Nodes::scan(Bytes root, Bytes from, size_t limit) {
  Entries found;
  auto collected = co_await collect(std::move(root), std::move(from), limit, &found);
  if (!collected) co_return collected.failure();
  co_return found;
}

Task<Result<>> Nodes::collect(Bytes place, Bytes from, size_t limit, Entries* found) {
  auto read_node = co_await read(place);
  if (!read_node) co_return read_node.failure();
  const Node& node = **read_node;
  const size_t first = node.is_branch() ? node.child_for(from) : node.lower_bound(from);
  for (size_t i = first; i < node.size() && found->size() < limit; ++i) {
    if (node.is_branch()) {
      auto collected = co_await collect(Bytes(node[i].value), from, limit, found);
      if (!collected) co_return collected;
    } else {
      found->emplace_back().set_key(node[i].key);
      found->back().set_value(node[i].value);
    }
  }
  co_return Ok{};
}

Task<Result<Bytes>> Nodes::rewrite(Bytes root, Changes changes, Records::Batch* batch) {
  if (changes.empty()) co_return root;
  Rewriting rewriting{batch};
  Views top;
  auto replaced = co_await replace(std::move(root), {changes.begin(), changes.end()}, &rewriting, &top);
  if (!replaced) co_return replaced.failure();
  while (top.size() > 1) write(std::exchange(top, {}), true, rewriting, top);
  co_return top.empty() ? Bytes() : Bytes(top.front().value);
}

// A node goes when it is empty, and is never merged with a neighbour. Only a split adds a level, so
// the height stays logarithmic in the number of keys ever added.
Task<Result<>> Nodes::replace(Bytes place, ChangeRange changes, Rewriting* rewriting, Views* parent) {
  auto read_node = co_await read(place);
  if (!read_node) co_return read_node.failure();
  const Node& node = **read_node;
  if (!place.empty()) rewriting->batch->remove(replaced_.emplace_back(std::move(place)));

  Views entries;
  entries.reserve(node.size() + 1);
  size_t next = 0;
  for (auto change = changes.begin; change != changes.end;) {
    const size_t index = node.is_branch() ? node.child_for(change->first) : node.lower_bound(change->first);
    while (next < index) entries.push_back(node[next++]);
    if (!node.is_branch()) {
      if (next < node.size() && node[next].key == change->first) ++next;
      if (const std::optional<Bytes>& value = change->second) entries.push_back({change->first, *value});
      ++change;
      continue;
    }
    ++next;
    const auto is_for_later_child = [&](const auto& each) {
      return next < node.size() && each.first >= node[next].key;
    };
    const ChangeRange own{change, std::find_if(change, changes.end, is_for_later_child)};
    change = own.end;
    auto replaced = co_await replace(Bytes(node[index].value), own, rewriting, &entries);
    if (!replaced) co_return replaced;
  }
  while (next < node.size()) entries.push_back(node[next++]);
  write(entries, node.is_branch(), *rewriting, *parent);
  co_return Ok{};
}

void Nodes::write(const Views& entries, bool is_branch, Rewriting& rewriting, Views& parent) {
  size_t size_bytes = 0;
  for (const Node::Entry& entry : entries) size_bytes += entry.key.size() + entry.value.size();
  const auto parts = [](size_t whole, size_t part) { return (whole + part - 1) / part; };
  const size_t count = std::clamp(parts(size_bytes, kMaxNodeBytes), parts(entries.size(), kMaxNodeEntries),
                                  parts(entries.size(), kUnsplitEntries));
  for (size_t n = 0; n < count; ++n) {
    const size_t begin = n * entries.size() / count;
    const size_t end = (n + 1) * entries.size() / count;
    NodeRef node = std::make_shared<const Node>(is_branch, std::span(entries).subspan(begin, end - begin));
    const Bytes& key = rewriting.strings.emplace_back(entries[begin].key);
    const Bytes& place = rewriting.strings.emplace_back(rewriting.batch->add(node->serialize()));
    parent.push_back({key, place});
    cache_.add(place, std::move(node));
  }
}

void Nodes::forget_replaced() {
  for (const Bytes& place : std::exchange(replaced_, {})) cache_.remove(place);
}

Task<Result<Bytes>> Nodes::copy(Nodes* source, Bytes source_root, ValueMover move_value) {
  constexpr size_t kPageEntries = 2048;
  constexpr size_t kBatchBytes = 4 * kMiB;
  Bytes root;
  for (Bytes from;;) {
    auto page = co_await source->scan(source_root, from, kPageEntries);
    if (!page) co_return page.failure();
    if (page->empty()) co_return root;

    Records::Batch batch(records_);
    Changes changes;
    for (size_t i = 0; i < page->size() && batch.size_bytes() < kBatchBytes; ++i) {
      auto value = co_await move_value((*page)[i], &batch);
      if (!value) co_return value;
      changes[(*page)[i].key()] = std::move(*value);
    }
    from = changes.rbegin()->first + '\0';
    auto grown = co_await rewrite(root, std::move(changes), &batch);
    if (!grown) co_return grown;
    root = *grown;
    forget_replaced();
    auto committed = co_await records_.commit(std::move(batch));
    if (!committed) co_return committed.failure();
  }
}

}  // namespace tfaas
