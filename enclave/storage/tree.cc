#include "enclave/storage/tree.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr size_t kMaxNodeEntries = 32;
constexpr size_t kMaxRememberedNodes = 2048;

proto::TreeEntry make_entry(Bytes key, Bytes value) {
  proto::TreeEntry entry;
  entry.set_key(std::move(key));
  entry.set_value(std::move(value));
  return entry;
}

Bytes digest_of(const proto::TreeHead& head) { return crypto::sha256(head.SerializeAsString()); }

}  // namespace

Task<Result<>> Tree::create() {
  Records::Batch batch(records_);
  batch.put(head_place_, proto::TreeHead().SerializeAsString());
  return records_.commit(std::move(batch));
}

Task<Result<Bytes>> Tree::root() {
  if (head_ && !is_head_in_doubt_) co_return head_->root();
  auto stored = co_await records_.read(head_place_);
  if (!stored) co_return stored.failure();
  proto::TreeHead head;
  if (!head.ParseFromString(*stored)) co_return tampered("a head is malformed");
  if (head_ && digest_of(head) != digest_of(*head_) && head.previous_sha256() != digest_of(*head_)) {
    co_return tampered("the store was rolled back");
  }
  head_ = head;
  is_head_in_doubt_ = false;
  co_return head.root();
}

Task<Result<Tree::Node>> Tree::read_node(Bytes place) {
  if (const auto known = nodes_.find(place); known != nodes_.end()) co_return known->second;
  auto node = std::make_shared<proto::TreeNode>();
  // An empty tree has no root, and reads as an empty leaf.
  if (place.empty()) co_return Node(node);
  auto stored = co_await records_.read(place);
  if (!stored) co_return stored.failure();
  if (!node->ParseFromString(*stored)) co_return tampered("a node is malformed");
  remember(place, node);
  co_return Node(node);
}

void Tree::remember(const Bytes& place, Node node) {
  if (nodes_.size() >= kMaxRememberedNodes) nodes_.clear();
  nodes_.emplace(place, std::move(node));
}

Task<Result<std::optional<Bytes>>> Tree::get(Bytes key) {
  auto found = co_await scan(key, 1);
  if (!found) co_return found.failure();
  const bool is_present = !found->empty() && found->front().key() == key;
  co_return is_present ? std::optional(found->front().value()) : std::nullopt;
}

Task<Result<Tree::Entries>> Tree::scan(Bytes from, size_t limit) {
  auto place = co_await root();
  if (!place) co_return place.failure();
  Entries found;
  auto collected = co_await collect(*place, from, limit, &found);
  if (!collected) co_return collected.failure();
  co_return found;
}

Task<Result<>> Tree::collect(Bytes place, Bytes from, size_t limit, Entries* found) {
  auto node = co_await read_node(place);
  if (!node) co_return node.failure();
  const auto& entries = (*node)->entries();
  for (int i = 0; i < entries.size() && found->size() < limit; ++i) {
    if (!(*node)->is_branch()) {
      if (entries[i].key() >= from) found->push_back(entries[i]);
    } else if (i + 1 == entries.size() || entries[i + 1].key() > from) {
      auto collected = co_await collect(entries[i].value(), from, limit, found);
      if (!collected) co_return collected;
    }
  }
  co_return Ok{};
}

Task<Result<>> Tree::commit(Changes changes, Records::Batch batch) {
  auto place = co_await root();
  if (!place) co_return place.failure();
  auto top = co_await rewrite(*place, {changes.begin(), changes.end()}, &batch);
  if (!top) co_return top.failure();
  while (top->size() > 1) *top = write_nodes(std::move(*top), true, batch);

  const proto::TreeHead previous = head_.value_or(proto::TreeHead());
  proto::TreeHead head;
  head.set_sequence(previous.sequence() + 1);
  head.set_previous_sha256(digest_of(previous));
  if (!top->empty()) head.set_root(top->front().value());
  batch.put(head_place_, head.SerializeAsString());

  auto committed = co_await records_.commit(std::move(batch));
  if (committed) head_ = head;
  is_head_in_doubt_ = !committed;
  co_return committed;
}

// A node goes when it is empty, and is never merged with a neighbour. Only a split adds a level, so
// the height stays logarithmic in the number of keys ever added.
Task<Result<Tree::Entries>> Tree::rewrite(Bytes place, ChangeRange changes, Records::Batch* batch) {
  auto node = co_await read_node(place);
  if (!node) co_return node.failure();
  if (!place.empty()) batch->remove(place);
  nodes_.erase(place);
  const auto& entries = (*node)->entries();

  Entries rewritten;
  if (!(*node)->is_branch()) {
    Changes merged(changes.begin, changes.end);
    for (const proto::TreeEntry& entry : entries) merged.emplace(entry.key(), entry.value());
    for (const auto& [key, value] : merged) {
      if (value) rewritten.push_back(make_entry(key, *value));
    }
    co_return write_nodes(std::move(rewritten), false, *batch);
  }
  for (int i = 0; i < entries.size(); ++i) {
    const auto is_for_later_child = [&](const auto& change) {
      return i + 1 < entries.size() && change.first >= entries[i + 1].key();
    };
    const ChangeRange own{changes.begin, std::find_if(changes.begin, changes.end, is_for_later_child)};
    changes.begin = own.end;
    if (own.begin == own.end) {
      rewritten.push_back(entries[i]);
      continue;
    }
    auto children = co_await rewrite(entries[i].value(), own, batch);
    if (!children) co_return children;
    rewritten.insert(rewritten.end(), children->begin(), children->end());
  }
  co_return write_nodes(std::move(rewritten), true, *batch);
}

Tree::Entries Tree::write_nodes(Entries entries, bool is_branch, Records::Batch& batch) {
  const size_t count = (entries.size() + kMaxNodeEntries - 1) / kMaxNodeEntries;
  Entries written;
  for (size_t n = 0; n < count; ++n) {
    auto node = std::make_shared<proto::TreeNode>();
    node->set_is_branch(is_branch);
    for (size_t i = n * entries.size() / count; i < (n + 1) * entries.size() / count; ++i) {
      *node->add_entries() = std::move(entries[i]);
    }
    written.push_back(make_entry(node->entries(0).key(), batch.add(node->SerializeAsString())));
    remember(written.back().value(), node);
  }
  return written;
}

}  // namespace tfaas
