#include "enclave/channel/deadlines.h"

#include <algorithm>

namespace tfaas {

Time Deadlines::deadline_of(const Entry& entry) {
  using std::chrono::seconds;
  switch (entry.wait) {
    case Wait::kHandshake:
      return entry.since + seconds(10);
    case Wait::kRequest:
      return entry.since + seconds(30);
    case Wait::kReader:
      return entry.since + seconds(60);
    case Wait::kIdle:
      // Longer than the minute for which the SDK and most load balancers reuse a connection, so that they close first.
      return entry.since + seconds(75);
    case Wait::kLeaving:
      return entry.since + seconds(5);
    case Wait::kNothing:
      break;
  }
  return Time::max();
}

void Deadlines::start(uint64_t connection, Wait wait, Time now) {
  std::list<Entry>& list = list_of(wait);
  const auto [found, is_new] = entries_.try_emplace(connection);
  if (is_new) {
    found->second = list.emplace(list.end());
  } else {
    list.splice(list.end(), list_of(found->second->wait), found->second);
  }
  *found->second = {connection, wait, now};
}

void Deadlines::remove(uint64_t connection) {
  if (const auto entry = entries_.extract(connection)) list_of(entry.mapped()->wait).erase(entry.mapped());
}

Time Deadlines::next() const {
  Time next = Time::max();
  for (const std::list<Entry>& list : lists_) {
    if (!list.empty()) next = std::min(next, deadline_of(list.front()));
  }
  return next;
}

std::optional<uint64_t> Deadlines::any_expired(Time now) const {
  for (const std::list<Entry>& list : lists_) {
    if (!list.empty() && deadline_of(list.front()) <= now) return list.front().connection;
  }
  return std::nullopt;
}

std::optional<uint64_t> Deadlines::longest_waiting(std::initializer_list<Wait> waits) const {
  const Entry* oldest = nullptr;
  for (const Wait wait : waits) {
    const std::list<Entry>& list = lists_.at(static_cast<size_t>(wait));
    if (!list.empty() && (oldest == nullptr || list.front().since < oldest->since)) oldest = &list.front();
  }
  return oldest == nullptr ? std::nullopt : std::optional(oldest->connection);
}

}  // namespace tfaas
