#include "enclave/jwt/key_sets.h"

namespace tfaas::jwt {
namespace {

constexpr std::chrono::minutes kFreshFor(10);
// While the issuer cannot be reached.
constexpr std::chrono::hours kUsableFor(1);
constexpr std::chrono::seconds kRefetchPause(30);
constexpr std::chrono::seconds kRetryPause(5);
constexpr std::chrono::seconds kFetchTimeout(5);

}  // namespace

KeySets::Candidates KeySets::find(const Function& function, const Token& token, Time now) {
  const std::string name = function.id + function.hash;
  Candidates candidates;
  if (const Known* known = known_.find(name)) {
    auto chosen = choose(*known, token, now);
    if (now < known->next_fetch_at || (chosen && !chosen->empty() && now < known->fetched_at + kFreshFor)) {
      candidates.resolve(std::move(chosen));
      return candidates;
    }
  }
  Pending& pending = pending_[name];
  if (!pending.fetch) {
    pending.fetch = std::make_unique<KeySetFetch>(network_, function, [this] { has_events_ = true; });
    pending.deadline = now + kFetchTimeout;
  }
  pending.waiters.emplace_back(Token{.algorithm = token.algorithm, .key_id = token.key_id}, candidates);
  return candidates;
}

Result<std::vector<proto::Jwk>> KeySets::choose(const Known& known, const Token& token, Time now) {
  std::vector<proto::Jwk> candidates;
  if (now < known.fetched_at + kUsableFor) candidates = candidate_keys(token, known.keys);
  if (candidates.empty() && known.failure) return *known.failure;
  return candidates;
}

void KeySets::advance(Time now) {
  has_events_ = false;
  for (auto next = pending_.begin(); next != pending_.end();) {
    const auto current = next++;
    std::optional<Result<Keys>> result = current->second.fetch->take_result();
    if (!result && now >= current->second.deadline) result = keys_unavailable("its server took over 5 s");
    if (!result) continue;
    const auto ended = pending_.extract(current);
    const Known known = remember(ended.key(), std::move(*result), now);
    for (auto& [token, candidates] : ended.mapped().waiters) candidates.resolve(choose(known, token, now));
  }
}

KeySets::Known KeySets::remember(const std::string& name, Result<Keys> result, Time now) {
  const Known* before = known_.find(name);
  Known known = before != nullptr ? *before : Known();
  if (result) {
    // The first fetch starts no pause, so that a key added just after it works at once.
    known = {
        .keys = std::move(*result), .fetched_at = now, .next_fetch_at = before != nullptr ? now + kRefetchPause : now};
  } else {
    known.failure = result.failure();
    known.next_fetch_at = now + kRetryPause;
  }
  size_t size_bytes = kKiB;
  for (const proto::Jwk& key : known.keys) size_bytes += kKiB / 2 + key.ByteSizeLong();
  known_.put(name, known, size_bytes);
  return known;
}

Time KeySets::next_alarm() const {
  Time alarm = Time::max();
  for (const auto& [name, pending] : pending_) alarm = std::min(alarm, pending.deadline);
  return alarm;
}

}  // namespace tfaas::jwt
