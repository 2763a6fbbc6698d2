#include "enclave/storage/tree.h"

#include <algorithm>
#include <tuple>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

Bytes digest_of(const proto::TreeHead& head) { return crypto::sha256(head.SerializeAsString()); }

Bytes history_key(uint64_t sequence) {
  Bytes key;
  append_u32_be(key, sequence >> 32U);
  append_u32_be(key, sequence);
  return key;
}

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
  auto root = co_await nodes_.copy(&source->nodes_, last->root(), std::move(move_value));
  if (!root) co_return root.failure();
  const ValueMover move_head = [sequence](proto::TreeEntry entry, Records::Batch*) {
    return keep_if_before(sequence, std::move(entry));
  };
  auto history_root = co_await nodes_.copy(&source->nodes_, last->history_root(), move_head);
  if (!history_root) co_return history_root.failure();

  Records::Batch batch(records_);
  Changes history;
  history[history_key(sequence)] = digest_of(*last);
  history_root = co_await nodes_.rewrite(*history_root, std::move(history), &batch);
  if (!history_root) co_return history_root.failure();
  proto::TreeHead head;
  head.set_sequence(std::max(sequence + 1, first_sequence(records_.epoch())));
  head.set_root(*root);
  head.set_history_root(*history_root);
  batch.put(head_place_, head.SerializeAsString());
  co_return co_await records_.commit(std::move(batch));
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
  // After a commit that may have landed, a newer head can be that commit's own.
  if (failure.code != proto::ERROR_CODE_INTEGRITY || failure.may_have_run) co_return failure;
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
  auto earlier = co_await nodes_.find(head.history_root(), history_key(ancestor.sequence));
  if (!earlier) co_return earlier.failure();
  co_return *earlier == ancestor.head_sha256;
}

Task<Result<std::optional<Bytes>>> Tree::get(Bytes key) {
  auto head = co_await read_head();
  if (!head) co_return head.failure();
  auto found = co_await nodes_.find(head->root(), std::move(key));
  if (!found) co_return co_await explain(found.failure());
  co_return found;
}

Task<Result<Tree::Entries>> Tree::scan(Bytes from, size_t limit) {
  auto head = co_await read_head();
  if (!head) co_return head.failure();
  auto found = co_await nodes_.scan(head->root(), std::move(from), limit);
  if (!found) co_return co_await explain(found.failure());
  co_return found;
}

Task<Result<>> Tree::commit(Changes changes, Records::Batch batch) {
  std::optional<Version> sent;
  auto committed = co_await replace_head(std::move(changes), std::move(batch), &sent);
  if (committed || !sent) co_return committed;
  Failure failure = committed.failure();
  if (failure.is_conflict) {
    auto has_landed = co_await find_outcome(*sent);
    if (has_landed) co_return *has_landed ? Result<>(Ok{}) : committed;
    failure = has_landed.failure();
  }
  is_head_in_doubt_ = true;
  failure.may_have_run = true;
  co_return failure;
}

// The host's word on a conflict proves nothing. Only a head that took the attempt's place does.
Task<Result<bool>> Tree::find_outcome(Version attempt) {
  for (bool has_tried_to_displace = false;;) {
    auto has_landed = co_await extends(attempt);
    if (!has_landed && has_landed.failure().is_conflict) continue;
    if (!has_landed || head_->sequence() >= attempt.sequence) co_return has_landed;
    if (std::exchange(has_tried_to_displace, true)) {
      co_return Failure{proto::ERROR_CODE_UNAVAILABLE,
                        "The store refused a commit for no reason. The change may have happened: look before you "
                        "repeat it."};
    }
    // An honest store may have refused something else in the batch, and will take a head that changes nothing.
    std::optional<Version> sent;
    std::ignore = co_await replace_head({}, Records::Batch(records_), &sent);
  }
}

Task<Result<>> Tree::replace_head(Changes changes, Records::Batch batch, std::optional<Version>* sent) {
  auto previous = co_await read_head();
  if (!previous) co_return previous.failure();
  auto root = co_await nodes_.rewrite(previous->root(), std::move(changes), &batch);
  if (!root) co_return co_await explain(root.failure());
  Changes history;
  history[history_key(previous->sequence())] = digest_of(*previous);
  auto history_root = co_await nodes_.rewrite(previous->history_root(), std::move(history), &batch);
  if (!history_root) co_return co_await explain(history_root.failure());

  proto::TreeHead head;
  head.set_sequence(previous->sequence() + 1);
  head.set_root(*root);
  head.set_history_root(*history_root);
  batch.expect(head_place_, head_stamp_);
  Records::Stamp stamp = batch.put(head_place_, head.SerializeAsString());

  is_head_in_doubt_ = true;
  nodes_.forget_replaced();
  *sent = Version{head.sequence(), digest_of(head)};
  auto committed = co_await records_.commit(std::move(batch));
  if (committed) adopt(head, std::move(stamp));
  co_return committed;
}

}  // namespace tfaas
