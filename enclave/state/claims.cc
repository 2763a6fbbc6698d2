#include "enclave/state/claims.h"

#include <algorithm>
#include <unordered_set>

namespace tfaas::state {
namespace {

// What the claims that are ahead in line have, or wait for. One with a range counts as having everything.
class Taken {
 public:
  void add(ByteView key) { keys_.insert(key); }
  void add(bool has_range) {
    has_any_ = true;
    has_all_ |= has_range;
  }

  [[nodiscard]] bool overlaps(const Request& request) const {
    const auto is_taken = [this](const auto& part) { return keys_.contains(part.key); };
    return has_all_ || (has_any_ && !request.ranges.empty()) || std::ranges::any_of(request.reads, is_taken) ||
           std::ranges::any_of(request.writes, is_taken);
  }

 private:
  std::unordered_set<ByteView> keys_;
  bool has_any_ = false;
  bool has_all_ = false;
};

}  // namespace

bool Claims::Granted::covers(ByteView key) const {
  return keys.contains(key) || std::ranges::any_of(ranges, [&](const Range& range) { return range.contains(key); });
}

void Claims::add(Request transaction) {
  for (Write& write : transaction.writes) std::exchange(write.value, {});
  // One that has had a claim has waited its turn already.
  waiting_.insert(transaction.ticket != 0 ? waiting_.begin() : waiting_.end(), std::move(transaction));
}

void Claims::grant(Time now) {
  if (waiting_.empty()) return;
  Taken taken;
  for (const Granted& claim : granted_) {
    for (const Bytes& key : claim.keys) taken.add(key);
    taken.add(!claim.ranges.empty());
  }
  std::list<Request> answered;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto request = next++;
    const bool must_wait = taken.overlaps(*request);
    for (const SeenKey& seen : request->reads) taken.add(seen.key);
    for (const Write& write : request->writes) taken.add(write.key);
    taken.add(!request->ranges.empty());
    if (must_wait) continue;
    // One that nobody wants any more gets a claim that is over at once.
    Granted& claim = granted_.emplace_back(++last_ticket_, request->is_wanted() ? now + request->hold : now);
    for (const SeenKey& seen : request->reads) claim.keys.insert(seen.key);
    for (const Write& write : request->writes) claim.keys.insert(write.key);
    for (const SeenRange& seen : request->ranges) claim.ranges.push_back(seen.range);
    request->ticket = claim.ticket;
    answered.splice(answered.end(), waiting_, request);
  }
  for (const Request& request : answered)
    request.on_done(Answer{Answer::Kind::kConflict, static_cast<double>(request.ticket)});
}

void Claims::end(uint64_t ticket) {
  if (ticket != 0) granted_.remove_if([&](const Granted& claim) { return claim.ticket == ticket; });
}

void Claims::expire(Time now) {
  granted_.remove_if([&](const Granted& claim) { return claim.ends_at <= now; });
}

void Claims::fail_waiting(const Failure& failure) {
  for (const Request& request : std::exchange(waiting_, {})) request.on_done(failure);
}

bool Claims::hold_up(const Request& request) const {
  return std::ranges::any_of(granted_, [&](const Granted& claim) {
    return claim.ticket != request.ticket &&
           std::ranges::any_of(request.writes, [&](const Write& write) { return claim.covers(write.key); });
  });
}

Duration Claims::longest_wanted() const {
  Duration longest{};
  for (const Request& request : waiting_) longest = std::max<Duration>(longest, request.hold);
  return longest;
}

Time Claims::next_expiry() const {
  Time first = Time::max();
  for (const Granted& claim : granted_) first = std::min(first, claim.ends_at);
  return first;
}

}  // namespace tfaas::state
