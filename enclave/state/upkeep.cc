#include "enclave/state/upkeep.h"

#include "enclave/state/sealed_tree.h"

namespace tfaas::state {
namespace {

bool holds_entry(ByteView key) { return key.starts_with(kKeySpace) || key.starts_with(kLeaseSpace); }

// True once nothing is left.
Task<Result<bool>> erase_some(SealedTree* tree) {
  constexpr size_t kEntriesAtOnce = 2048;
  if (auto read = co_await tree->refresh(); !read) co_return read.failure();
  proto::StateHead next = tree->head();
  if (next.root().empty()) {
    auto destroyed = co_await tree->destroy();
    co_return destroyed ? Result(true) : destroyed.failure();
  }
  Records::Batch batch(tree->records());
  Nodes::Changes changes;
  // The first commit only stops other nodes' writes, and is quick enough to get in between them.
  if (next.is_deleted()) {
    auto found = co_await tree->nodes().scan(next.root(), "", kEntriesAtOnce);
    if (!found) co_return co_await tree->explain(found.failure());
    for (const proto::TreeEntry& stored : *found) {
      changes[stored.key()];
      if (auto entry = parse_entry(holds_entry(stored.key()) ? stored.value() : "")) batch.remove_blob(entry->blob());
    }
  }
  next.set_is_deleted(true);
  auto committed = co_await tree->commit(std::move(next), std::move(changes), std::move(batch));
  co_return committed ? Result(false) : committed.failure();
}

// The source's keys may be in bad hands, which must not be able to forge a later epoch's history.
Result<> check_epoch(const proto::StateWriter& writer, const Records& source) {
  if (writer.sequence() < first_sequence(uint64_t{source.epoch()} + 1) - 1) return Ok{};
  return damaged("its history claims a later epoch");
}

Task<Result<Bytes>> move_stored(Records* source, proto::TreeEntry stored, Records::Batch* batch) {
  if (stored.key().starts_with(kWriterSpace)) {
    proto::StateWriter writer;
    if (!writer.ParseFromString(stored.value())) co_return damaged("an entry is malformed");
    if (auto is_past = check_epoch(writer, *source); !is_past) co_return is_past.failure();
  }
  if (!holds_entry(stored.key())) co_return stored.value();
  auto entry = parse_entry(stored.value());
  if (!entry) co_return entry.failure();
  if (!entry->has_blob()) co_return stored.value();
  auto value = co_await source->read_blob(entry->blob());
  if (!value) co_return value;
  *entry->mutable_blob() = batch->add_blob(*value);
  co_return entry->SerializeAsString();
}

}  // namespace

Task<bool> erase_state(Records* realm, Bytes id, NodeCache* cache) {
  SealedTree tree(*realm, id, *cache);
  for (;;) {
    auto is_done = co_await erase_some(&tree);
    if (is_done ? !*is_done : is_done.failure().is_conflict) continue;
    // What is damaged cannot be found, and so stays.
    co_return is_done || is_done.failure().code == proto::ERROR_CODE_INTEGRITY;
  }
}

Task<Result<>> move_state(Records* source, Records* target, Bytes id) {
  NodeCache source_cache(kMiB);
  NodeCache target_cache(kMiB);
  SealedTree from(*source, id, source_cache);
  SealedTree to(*target, id, target_cache);
  if (auto read = co_await from.refresh(); !read) co_return read.failure();
  proto::StateHead head = from.head();
  for (const proto::StateWriter& writer : head.writers()) {
    if (auto is_past = check_epoch(writer, *source); !is_past) co_return is_past;
  }
  const Nodes::ValueMover move_value = [&](proto::TreeEntry stored, Records::Batch* batch) {
    return move_stored(&from.records(), std::move(stored), batch);
  };
  auto root = co_await to.nodes().copy(&from.nodes(), head.root(), move_value);
  if (!root) co_return root.failure();
  head.set_root(std::move(*root));
  co_return co_await to.create(std::move(head));
}

}  // namespace tfaas::state
