#include "enclave/storage/tree.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr size_t kMaxNodeEntries = 32;

proto::TreeEntry make_entry(Bytes key, Bytes value) {
  proto::TreeEntry entry;
  entry.set_key(std::move(key));
  entry.set_value(std::move(value));
  return entry;
}

Bytes digest_of(const proto::TreeHead& head) { return crypto::sha256(head.SerializeAsString()); }

Bytes history_key(uint64_t sequence) {
  Bytes key;
  append_u32_be(key, sequence >> 32U);
  append_u32_be(key, sequence);
  return key;
}

uint64_t first_sequence(uint64_t epoch) { return (epoch - 1) * 1'000'000'000'000; }

Task<Result<Bytes>> keep_if_before(uint64_t sequence, proto::TreeEntry earlier_head) {
  if (earlier_head.key() >= history_key(sequence)) co_return tampered("its history runs past its head");
  co_return earlier_head.value();
}

}  // namespace

Task<Result<>> Tree::create() {
  proto::TreeHead head;
  head.set_sequence(first_sequence(records_.epoch()));
  Records::Batch batch(records_);
  batch.expect(head_place_, {});
  batch.put(head_place_, head.SerializeAsString());
  return records_.commit(std::move(batch));
}

Task<Result<>> Tree::create_from(Tree* source, ValueMover move_value) {
  auto last = co_await source->read_head();
  if (!last) co_return last.failure();
  const uint64_t sequence = last->sequence();
  if (sequence >= first_sequence(uint64_t{source->records_.epoch()} + 1) - 1) {
    co_return tampered("its head claims a later epoch");
  }
  auto root = co_await copy_under(source, last->root(), std::move(move_value));
  if (!root) co_return root.failure();
  const ValueMover move_head = [sequence](proto::TreeEntry entry, Records::Batch*) {
    return keep_if_before(sequence, std::move(entry));
  };
  auto history_root = co_await copy_under(source, last->history_root(), move_head);
  if (!history_root) co_return history_root.failure();

  Records::Batch batch(records_);
  Changes history;
  history[history_key(sequence)] = digest_of(*last);
  history_root = co_await rewrite_under(*history_root, std::move(history), &batch);
  if (!history_root) co_return history_root.failure();
  proto::TreeHead head;
  head.set_sequence(std::max(sequence + 1, first_sequence(records_.epoch())));
  head.set_root(*root);
  head.set_history_root(*history_root);
  batch.put(head_place_, head.SerializeAsString());
  co_return co_await records_.commit(std::move(batch));
}

Task<Result<Bytes>> Tree::copy_under(Tree* source, Bytes source_root, ValueMover move_value) {
  constexpr size_t kPageEntries = 512;
  constexpr size_t kBatchBytes = 4 * kMiB;
  Bytes root;
  for (Bytes from;;) {
    Entries page;
    auto collected = co_await source->collect(source_root, from, kPageEntries, &page);
    if (!collected) co_return collected.failure();
    if (page.empty()) co_return root;

    Records::Batch batch(records_);
    Changes changes;
    for (size_t i = 0; i < page.size() && batch.size_bytes() < kBatchBytes; ++i) {
      auto value = co_await move_value(page[i], &batch);
      if (!value) co_return value;
      changes[page[i].key()] = std::move(*value);
    }
    from = changes.rbegin()->first + '\0';
    auto grown = co_await rewrite_under(root, std::move(changes), &batch);
    if (!grown) co_return grown;
    root = *grown;
    auto committed = co_await records_.commit(std::move(batch));
    if (!committed) co_return committed.failure();
  }
}

Task<Result<proto::TreeHead>> Tree::read_head() {
  if (!head_ || is_head_in_doubt_) {
    auto refreshed = co_await refresh();
    if (!refreshed) co_return refreshed.failure();
  }
  co_return *head_;
}

Task<Result<bool>> Tree::refresh() {
  // A still newer commit may remove a head's history while that is read. It is only missing if the head stays.
  std::optional<Failure> unread_history;
  for (uint64_t tried_sequence = 0;;) {
    auto stored = co_await records_.find_stamped(head_place_);
    if (!stored) co_return stored.failure();
    if (!stored->plaintext) co_return tampered("a record is missing");
    proto::TreeHead head;
    if (!head.ParseFromString(*stored->plaintext)) co_return tampered("a head is malformed");
    if (unread_history && head.sequence() <= tried_sequence) co_return *unread_history;
    const bool is_another = !head_ || digest_of(head) != digest_of(*head_);
    if (head_ && is_another) {
      auto follows = co_await descends(head, {head_->sequence(), digest_of(*head_)});
      if (!follows) {
        unread_history = follows.failure();
        tried_sequence = head.sequence();
        continue;
      }
      if (!*follows) co_return tampered("the store was rolled back");
    }
    is_head_in_doubt_ = false;
    if (is_another) adopt(head, std::move(stored->stamp));
    co_return is_another;
  }
}

Task<Failure> Tree::explain(Failure failure) {
  if (failure.code != proto::ERROR_CODE_INTEGRITY) co_return failure;
  auto has_moved = co_await refresh();
  if (!has_moved) co_return has_moved.failure();
  co_return *has_moved ? conflict() : failure;
}

void Tree::adopt(const proto::TreeHead& head, Records::Stamp stamp) {
  head_ = head;
  head_stamp_ = std::move(stamp);
  is_head_in_doubt_ = false;
  if (on_head_) on_head_({head.sequence(), digest_of(head)});
}

Task<Result<bool>> Tree::extends(Version version) {
  auto head = co_await read_head();
  if (!head) co_return head.failure();
  auto follows = co_await descends(*head, std::move(version));
  if (!follows) co_return co_await explain(follows.failure());
  co_return follows;
}

Task<Result<bool>> Tree::descends(proto::TreeHead head, Version ancestor) {
  if (ancestor.sequence >= head.sequence()) co_return ancestor.head_sha256 == digest_of(head);
  auto earlier = co_await find_under(head.history_root(), history_key(ancestor.sequence));
  if (!earlier) co_return earlier.failure();
  co_return *earlier == ancestor.head_sha256;
}

Task<Result<Tree::Node>> Tree::read_node(Bytes place) {
  if (Node known = nodes_.find(place)) co_return known;
  auto node = std::make_shared<proto::TreeNode>();
  // An empty tree has no root, and reads as an empty leaf.
  if (place.empty()) co_return Node(node);
  auto stored = co_await records_.read(place);
  if (!stored) co_return stored.failure();
  if (!node->ParseFromString(*stored)) co_return tampered("a node is malformed");
  nodes_.add(place, node);
  co_return Node(node);
}

Task<Result<std::optional<Bytes>>> Tree::get(Bytes key) {
  auto head = co_await read_head();
  if (!head) co_return head.failure();
  auto found = co_await find_under(head->root(), std::move(key));
  if (!found) co_return co_await explain(found.failure());
  co_return found;
}

Task<Result<std::optional<Bytes>>> Tree::find_under(Bytes root, Bytes key) {
  Entries found;
  auto collected = co_await collect(std::move(root), key, 1, &found);
  if (!collected) co_return collected.failure();
  const bool is_present = !found.empty() && found.front().key() == key;
  co_return is_present ? std::optional(found.front().value()) : std::nullopt;
}

Task<Result<Tree::Entries>> Tree::scan(Bytes from, size_t limit) {
  auto head = co_await read_head();
  if (!head) co_return head.failure();
  Entries found;
  auto collected = co_await collect(head->root(), from, limit, &found);
  if (!collected) co_return co_await explain(collected.failure());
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
  auto previous = co_await read_head();
  if (!previous) co_return previous.failure();
  auto root = co_await rewrite_under(previous->root(), std::move(changes), &batch);
  if (!root) co_return co_await explain(root.failure());
  Changes history;
  history[history_key(previous->sequence())] = digest_of(*previous);
  auto history_root = co_await rewrite_under(previous->history_root(), std::move(history), &batch);
  if (!history_root) co_return co_await explain(history_root.failure());

  proto::TreeHead head;
  head.set_sequence(previous->sequence() + 1);
  head.set_root(*root);
  head.set_history_root(*history_root);
  batch.expect(head_place_, head_stamp_);
  Records::Stamp stamp = batch.put(head_place_, head.SerializeAsString());

  is_head_in_doubt_ = true;
  auto committed = co_await records_.commit(std::move(batch));
  if (committed) adopt(head, std::move(stamp));
  if (committed || !committed.failure().is_conflict) co_return committed;

  // A host that applied the commit and claims a conflict would otherwise have the change made twice.
  for (;;) {
    auto has_landed = co_await extends({head.sequence(), digest_of(head)});
    if (has_landed) co_return *has_landed ? Result<>(Ok{}) : committed;
    if (!has_landed.failure().is_conflict) co_return has_landed.failure();
  }
}

Task<Result<Bytes>> Tree::rewrite_under(Bytes root, Changes changes, Records::Batch* batch) {
  auto top = co_await rewrite(std::move(root), {changes.begin(), changes.end()}, batch);
  if (!top) co_return top.failure();
  while (top->size() > 1) *top = write_nodes(std::move(*top), true, *batch);
  co_return top->empty() ? Bytes() : top->front().value();
}

// A node goes when it is empty, and is never merged with a neighbour. Only a split adds a level, so
// the height stays logarithmic in the number of keys ever added.
Task<Result<Tree::Entries>> Tree::rewrite(Bytes place, ChangeRange changes, Records::Batch* batch) {
  auto node = co_await read_node(place);
  if (!node) co_return node.failure();
  if (!place.empty()) batch->remove(place);
  nodes_.remove(place);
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
    nodes_.add(written.back().value(), node);
  }
  return written;
}

}  // namespace tfaas
