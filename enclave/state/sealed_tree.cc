#include "enclave/state/sealed_tree.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"

namespace tfaas::state {
namespace {

// Enough that a node which keeps up with the others finds its last head without reading the tree.
constexpr int kMaxWritersInHead = 24;
// A write rewrites its neighbours too, so no limit on requests bounds this. The host ends an enclave whose message is
// longer than boundary/layout.h allows.
constexpr size_t kMaxCommitBytes = 128 * kMiB;

const Bytes& id_of(const proto::StateWriter& writer) { return writer.id(); }

Failure in_state(const Failure& failure) {
  return failure.code == proto::ERROR_CODE_INTEGRITY ? damaged("a record is missing, or is not what the enclave wrote")
                                                     : failure;
}

Failure rolled_back() {
  return {proto::ERROR_CODE_INTEGRITY,
          "This function's state was rolled back: the store lacks changes that the enclave has seen. If the store lost "
          "them in a failover, the function's owner can go on without them by `tfaas lock --accept-rollback`."};
}

Failure lost_head() {
  return {proto::ERROR_CODE_INTEGRITY,
          "This function's state was changed or lost: its head is missing. Ask the operator to restore the store. Or "
          "the function's owner can start it again, empty, by `tfaas lock --accept-rollback`."};
}

Failure unknown_outcome(Failure cause) {
  if (cause.is_conflict) cause = {proto::ERROR_CODE_UNAVAILABLE, "The store refused a commit for no reason."};
  cause.message += " The write may have happened: read the state before you repeat it.";
  cause.may_have_run = true;
  return cause;
}

}  // namespace

Failure damaged(const std::string& what) {
  return {proto::ERROR_CODE_INTEGRITY, "This function's state was changed or lost: " + what +
                                           ". Ask the operator to restore the store, or delete the function."};
}

Failure deleted() { return {proto::ERROR_CODE_NOT_FOUND, "This function has been deleted, and its state with it."}; }

Result<proto::StateEntry> parse_entry(ByteView stored) {
  proto::StateEntry entry;
  if (!entry.ParseFromString(stored)) return damaged("an entry is malformed");
  return entry;
}

SealedTree::SealedTree(const Records& realm, const Bytes& id, NodeCache& cache)
    : records_(realm.sealed_partition("state " + id)),
      nodes_(records_, cache),
      writer_(crypto::random_bytes(kIdBytes)) {}

Task<Result<>> SealedTree::create(proto::StateHead head) {
  const uint64_t last = head.writers().empty() ? 0 : head.writers().rbegin()->sequence();
  proto::StateWriter& own = *head.add_writers();
  own.set_id(writer_);
  own.set_sequence(std::max(last + 1, first_sequence(records_.epoch())));
  Records::Batch batch(records_);
  batch.expect(kHeadPlace, {});
  batch.put(kHeadPlace, head.SerializeAsString());
  return records_.commit(std::move(batch));
}

Task<Result<bool>> SealedTree::refresh(bool accepts_rollback) {
  // A still newer commit may remove a head's nodes while they are read. They are only missing if the head stays.
  constexpr int kMaxTries = 100;
  std::optional<Failure> failure;
  Records::Stamp tried;
  for (int tries = 0; tries < kMaxTries; ++tries) {
    auto stored = co_await records_.find_stamped(Bytes(kHeadPlace));
    if (stored && stored->plaintext && stored->stamp == stamp_) {
      is_in_doubt_ = false;
      co_return false;
    }
    is_in_doubt_ = true;
    if (!stored) co_return in_state(stored.failure());
    if (!stored->plaintext) {
      if (!accepts_rollback || tries > 0) co_return lost_head();
      // That is a rollback to the first head, which the host could as well have served.
      writer_ = crypto::random_bytes(kIdBytes);
      if (auto created = co_await create(); !created && !created.failure().is_conflict) co_return created.failure();
      continue;
    }
    proto::StateHead head;
    if (!head.ParseFromString(*stored->plaintext) || head.writers().empty()) co_return damaged("its head is malformed");
    if (failure && stored->stamp == tried) break;

    const bool starts_over = !has_head() || accepts_rollback || head.generation() > head_.generation();
    if (!starts_over && !head.is_deleted()) {
      auto follows = co_await descends(head, version());
      if (!follows) {
        failure = in_state(follows.failure());
        tried = stored->stamp;
        continue;
      }
      if (!*follows) co_return rolled_back();
    }
    if (starts_over) writer_ = crypto::random_bytes(kIdBytes);
    // What the owner accepts must overtake all that it accepted before, even if the store has lost that too.
    head.set_generation(std::max(head.generation(), head_.generation()));
    head_ = std::move(head);
    stamp_ = std::move(stored->stamp);
    is_in_doubt_ = false;
    co_return true;
  }
  co_return *failure;
}

bool SealedTree::is_known_to_extend(const Version& ancestor) const {
  const auto writer = std::ranges::find(head_.writers(), ancestor.writer, id_of);
  return writer != head_.writers().end() && writer->sequence() >= ancestor.sequence;
}

Task<Result<bool>> SealedTree::descends(proto::StateHead head, Version ancestor) {
  for (const proto::StateWriter& writer : head.writers()) {
    if (writer.id() == ancestor.writer) co_return writer.sequence() >= ancestor.sequence;
  }
  auto stored = co_await nodes_.find(head.root(), kWriterSpace + ancestor.writer);
  if (!stored) co_return stored.failure();
  proto::StateWriter writer;
  co_return stored->has_value() && writer.ParseFromString(**stored) && writer.sequence() >= ancestor.sequence;
}

Task<Failure> SealedTree::explain(Failure failure) {
  if (failure.code != proto::ERROR_CODE_INTEGRITY) co_return failure;
  auto has_moved = co_await refresh();
  if (!has_moved) co_return has_moved.failure();
  co_return *has_moved ? conflict() : in_state(failure);
}

Task<Result<>> SealedTree::commit(proto::StateHead next, Nodes::Changes changes, Records::Batch batch) {
  const Version attempt{writer_, sequence() + 1};
  auto& writers = *next.mutable_writers();
  if (const auto own = std::ranges::find(writers, writer_, id_of); own != writers.end()) writers.erase(own);
  for (; writers.size() >= kMaxWritersInHead; writers.erase(writers.begin())) {
    if (!next.is_deleted()) changes[kWriterSpace + writers[0].id()] = writers[0].SerializeAsString();
  }
  proto::StateWriter& own = *writers.Add();
  own.set_id(attempt.writer);
  own.set_sequence(attempt.sequence);

  auto root = co_await nodes_.rewrite(head_.root(), std::move(changes), &batch);
  if (!root) co_return co_await explain(root.failure());
  if (batch.size_bytes() > kMaxCommitBytes) {
    nodes_.forget_replaced();
    co_return too_large("These writes would rewrite over 128 MiB of the state, so none happened. Make fewer at once.");
  }
  next.set_root(std::move(*root));
  batch.expect(kHeadPlace, stamp_);
  Records::Stamp stamp = batch.put(kHeadPlace, next.SerializeAsString());
  auto committed = co_await records_.commit(std::move(batch));
  nodes_.forget_replaced();
  if (!committed) co_return co_await find_outcome(attempt, committed.failure());
  head_ = std::move(next);
  stamp_ = std::move(stamp);
  co_return Ok{};
}

// The host's word that a commit failed proves nothing. Only a head that took its place does.
Task<Result<>> SealedTree::find_outcome(Version attempt, Failure failure) {
  is_in_doubt_ = true;
  writer_ = crypto::random_bytes(kIdBytes);
  const uint64_t generation = head_.generation();
  auto has_moved = co_await refresh();
  if (!has_moved) co_return unknown_outcome(has_moved.failure());
  if (!*has_moved) co_return unknown_outcome(std::move(failure));
  while (!head_.is_deleted() && head_.generation() == generation) {
    auto has_landed = co_await extends(attempt);
    if (has_landed) co_return *has_landed ? Result<>(Ok{}) : conflict();
    Failure cause = co_await explain(has_landed.failure());
    if (!cause.is_conflict) co_return unknown_outcome(std::move(cause));
  }
  co_return head_.is_deleted() ? deleted()
                               : unknown_outcome({proto::ERROR_CODE_UNAVAILABLE, "The owner has accepted a rollback."});
}

Task<Result<>> SealedTree::destroy() {
  Records::Batch batch(records_);
  batch.expect(kHeadPlace, stamp_);
  batch.remove(kHeadPlace);
  batch.remove(kTurnPlace);
  return records_.commit(std::move(batch));
}

}  // namespace tfaas::state
