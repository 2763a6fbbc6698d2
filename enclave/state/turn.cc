#include "enclave/state/turn.h"

namespace tfaas::state {
namespace {

// How long a node that dies in its turn holds up the others.
constexpr std::chrono::milliseconds kCommitPatience(500);
constexpr std::chrono::milliseconds kFairTurn(25);

}  // namespace

Task<Ok> Turn::look(Time now) {
  auto stored = co_await records_.find_stamped(Bytes(kTurnPlace));
  Records::Stamp stamp = stored ? stored->stamp : "";
  if (stamp != own_) own_.clear();
  proto::StateTurn turn;
  if (stamp != seen_ && !stamp.empty() && turn.ParseFromString(stored->plaintext.value_or("")))
    seen_until_ = now + std::chrono::milliseconds(turn.length_ms());
  seen_ = std::move(stamp);
  co_return Ok{};
}

bool Turn::is_used_up(Time now) const { return is_own() && now - own_since_ >= kFairTurn; }

Task<Result<>> Turn::take(Time now, Duration need) {
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(need) + kCommitPatience;
  proto::StateTurn turn;
  turn.set_length_ms(static_cast<uint32_t>(length.count()));
  Records::Batch batch(records_);
  batch.expect(kTurnPlace, seen_);
  Records::Stamp stamp = batch.put(kTurnPlace, turn.SerializeAsString());
  auto committed = co_await records_.commit(std::move(batch));
  if (!committed) co_return committed.failure().is_conflict ? Result<>(Ok{}) : committed;
  if (!is_own()) own_since_ = now;
  own_until_ = now + length;
  seen_ = own_ = std::move(stamp);
  co_return Ok{};
}

Task<Ok> Turn::give_up() {
  Records::Batch batch(records_);
  batch.expect(kTurnPlace, std::exchange(own_, {}));
  batch.remove(kTurnPlace);
  seen_until_ = {};
  // If this fails, the others only wait longer.
  [[maybe_unused]] const auto committed = co_await records_.commit(std::move(batch));
  co_return Ok{};
}

void Turn::give_up_with(Records::Batch& batch) {
  if (std::exchange(own_, {}).empty()) return;
  batch.remove(kTurnPlace);
  seen_until_ = {};
}

}  // namespace tfaas::state
