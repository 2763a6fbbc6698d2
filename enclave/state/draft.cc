#include "enclave/state/draft.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tfaas::state {
namespace {

// Longer values go in blobs, or each write would copy those of its neighbours.
constexpr size_t kMaxInlineBytes = 512;
constexpr size_t kEntryOverheadBytes = 64;
constexpr size_t kExpiryPrefixBytes = 9;
constexpr double kMaxExactInteger = 9'007'199'254'740'991;
// How long a released lease is kept for the node that waits for it.
constexpr uint64_t kKeptLeaseMs = 250;

Bytes expiry_key(uint64_t time_ms, ByteView key) {
  Bytes indexed(1, kExpirySpace);
  append_u32_be(indexed, time_ms >> 32U);
  append_u32_be(indexed, time_ms);
  return indexed.append(key);
}

uint64_t expiry_in(ByteView indexed) {
  return (uint64_t{read_u32_be(indexed.substr(1))} << 32U) | read_u32_be(indexed.substr(5));
}

uint64_t cost_of(const Bytes& key, const std::optional<proto::StateEntry>& entry) {
  return entry ? kEntryOverheadBytes + key.size() + entry->value().size() + entry->blob_bytes() : 0;
}

std::optional<double> number_in(const proto::StateEntry& entry) {
  double number = 0;
  const char* end = entry.value().data() + entry.value().size();
  const auto [stop, error] = std::from_chars(entry.value().data(), end, number);
  return !entry.is_bytes() && error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

}  // namespace

Task<Result<>> Draft::prepare(const Requests* requests) {
  for (const Request& request : *requests) {
    for (const SeenKey& seen : request.leases) slots_[seen.key];
    for (const SeenKey& seen : request.reads) slots_[seen.key];
    for (const Write& write : request.writes) slots_[write.key];
    for (const SeenRange& seen : request.ranges) {
      auto page = co_await read_page(&tree_, seen.range, terms_.now_ms);
      if (!page) co_return page.failure();
      digests_[&seen] = digest_of_page(*page);
    }
  }
  // More than a commit can add, so that expired entries never pile up.
  constexpr size_t kLeastExpired = 256;
  if (auto found = co_await find_expired(kLeastExpired + (2 * slots_.size())); !found) co_return found;

  std::vector<Nodes::Lookup> lookups;
  lookups.reserve(slots_.size());
  for (const auto& [key, slot] : slots_) lookups.push_back({key});
  if (auto found = co_await tree_.nodes().find_all(head_.root(), &lookups); !found) co_return found;
  auto lookup = lookups.begin();
  for (auto& [key, slot] : slots_) {
    const std::optional<ByteView> stored = (lookup++)->value;
    if (!stored) continue;
    auto entry = parse_entry(*stored);
    if (!entry) co_return entry.failure();
    slot.stored = std::move(*entry);
    if (!is_live(*slot.stored, terms_.now_ms)) put(key, std::nullopt);
  }
  co_return Ok{};
}

Task<Result<>> Draft::find_expired(size_t limit) {
  if (head_.first_expiry_ms() == 0 || head_.first_expiry_ms() > terms_.now_ms) co_return Ok{};
  auto found = co_await tree_.nodes().scan(head_.root(), Bytes(1, kExpirySpace), limit + 1);
  if (!found) co_return found.failure();
  head_.clear_first_expiry_ms();
  for (const proto::TreeEntry& indexed : *found) {
    if (indexed.key().size() <= kExpiryPrefixBytes) co_return damaged("an entry is malformed");
    if (limit-- == 0 || expiry_in(indexed.key()) > terms_.now_ms) {
      head_.set_first_expiry_ms(expiry_in(indexed.key()));
      break;
    }
    slots_[indexed.key().substr(kExpiryPrefixBytes)];
  }
  co_return Ok{};
}

const proto::StateEntry* Draft::find(const Bytes& key) const {
  const Entry& entry = slots_.at(key).entry();
  return entry ? &*entry : nullptr;
}

bool Draft::is_unchanged(const SeenKey& seen) const {
  const proto::StateEntry* entry = find(seen.key);
  return (entry != nullptr ? entry->version() : 0) == seen.version;
}

bool Draft::is_unchanged(const SeenRange& seen) const {
  for (auto next = slots_.lower_bound(seen.range.prefix); next != slots_.end(); ++next) {
    const auto& [key, slot] = *next;
    if (!key.starts_with(seen.range.prefix)) break;
    const bool was_listed = slot.stored && is_live(*slot.stored, terms_.now_ms);
    if (seen.range.contains(key) && was_listed != slot.entry().has_value()) return false;
  }
  return digests_.at(&seen) == seen.digest;
}

std::optional<Result<Answer>> Draft::apply(const Request& request) {
  if (request.kind == Request::Kind::kAcceptRollback) {
    // By the clock too, as the store may have lost an acceptance that only other nodes have seen.
    head_.set_generation(std::max(head_.generation() + 1, terms_.now_ms));
    is_changed_ = true;
    return Answer{};
  }
  const auto holds = [this](const auto& seen) { return is_unchanged(seen); };
  if (!std::ranges::all_of(request.leases, holds)) return Answer{Answer::Kind::kLeaseLost};
  if (!std::ranges::all_of(request.reads, holds) || !std::ranges::all_of(request.ranges, holds))
    return Answer{Answer::Kind::kConflict};
  switch (request.writes.empty() ? Write::Kind::kSet : request.writes.front().kind) {
    case Write::Kind::kIncrement:
      return increment(request.writes.front());
    case Write::Kind::kAcquire:
      return acquire(request.writes.front());
    case Write::Kind::kRelease:
      return release(request.writes.front());
    default:
      return set_and_delete(request.writes);
  }
}

proto::StateEntry Draft::new_entry(const Bytes& key, double ttl_ms) const {
  proto::StateEntry entry;
  entry.set_version(tree_.sequence() + 1);
  if (ttl_ms > 0) entry.set_expires_at_ms(terms_.now_ms + static_cast<uint64_t>(std::ceil(ttl_ms)));
  if (const proto::StateEntry* before = ttl_ms < 0 ? find(key) : nullptr)
    entry.set_expires_at_ms(before->expires_at_ms());
  return entry;
}

Result<Answer> Draft::set_and_delete(const std::vector<Write>& writes) {
  std::map<Bytes, Entry> entries;
  for (const Write& write : writes) {
    Entry& entry = entries[write.key] = std::nullopt;
    if (write.kind == Write::Kind::kDelete) continue;
    entry = new_entry(write.key, write.number);
    entry->set_is_bytes(write.is_bytes);
    entry->set_value(write.value);
  }
  uint64_t size_bytes = head_.size_bytes();
  for (const auto& [key, entry] : entries) size_bytes = size_with(size_bytes, key, entry);
  if (auto fits = check_quota(size_bytes); !fits) return fits.failure();
  for (auto& [key, entry] : entries) put(key, std::move(entry));
  return Answer{};
}

Result<Answer> Draft::increment(const Write& write) {
  const proto::StateEntry* before = find(write.key);
  const std::optional<double> number = before != nullptr ? number_in(*before) : 0;
  if (!number) return bad_input("This key holds something other than a number, so it cannot be incremented.");
  const double sum = *number + write.number;
  if (!(std::abs(sum) <= kMaxExactInteger))
    return bad_input("The sum would pass Number.MAX_SAFE_INTEGER, and so would not be exact.");
  std::array<char, 32> digits{};
  Entry entry = new_entry(write.key, Write::kSameExpiry);
  entry->set_value(ByteView(digits.begin(), std::to_chars(digits.begin(), digits.end(), sum).ptr));
  if (auto fits = check_quota(size_with(head_.size_bytes(), write.key, entry)); !fits) return fits.failure();
  put(write.key, std::move(entry));
  return Answer{Answer::Kind::kNumber, sum};
}

// A token is the sequence of the head that grants it, so no two holders in one history have the same.
std::optional<Result<Answer>> Draft::acquire(const Write& write) {
  const proto::StateEntry* held = find(write.key);
  if (held != nullptr && (held->version() != 0 || held->next_node() != terms_.node)) {
    wait_ends_ms_ = std::min(wait_ends_ms_, held->expires_at_ms());
    if (held->holder_node() == terms_.node || held->next_node() != 0) return std::nullopt;
    Entry awaited = *held;
    awaited->set_next_node(terms_.node);
    put(write.key, std::move(awaited));
    return std::nullopt;
  }
  Entry entry = new_entry(write.key, write.number);
  entry->set_holder_node(terms_.node);
  if (auto fits = check_quota(size_with(head_.size_bytes(), write.key, entry)); !fits) return fits.failure();
  const auto token = static_cast<double>(entry->version());
  put(write.key, std::move(entry));
  return Answer{Answer::Kind::kNumber, token};
}

Answer Draft::release(const Write& write) {
  const proto::StateEntry* held = find(write.key);
  if (held == nullptr || static_cast<double>(held->version()) != write.number) return {Answer::Kind::kLeaseLost};
  Entry kept;
  if (held->next_node() != 0) {
    kept.emplace().set_next_node(held->next_node());
    kept->set_expires_at_ms(terms_.now_ms + kKeptLeaseMs);
  }
  put(write.key, std::move(kept));
  return {};
}

uint64_t Draft::size_with(uint64_t size_bytes, const Bytes& key, const Entry& entry) const {
  return size_bytes + cost_of(key, entry) - cost_of(key, slots_.at(key).entry());
}

// Only growth is refused, so that a function whose quota was lowered can still shrink its state.
Result<> Draft::check_quota(uint64_t size_bytes) const {
  if (size_bytes <= std::max(terms_.max_bytes, head_.size_bytes())) return Ok{};
  return too_large("This would take the function's state past its quota of " + std::to_string(terms_.max_bytes) +
                   " bytes. Delete some keys, or ask the operator for more.");
}

void Draft::put(const Bytes& key, Entry entry) {
  Slot& slot = slots_.at(key);
  if (!entry && !slot.entry()) return;
  head_.set_size_bytes(head_.size_bytes() + cost_of(key, entry) - cost_of(key, slot.entry()));
  slot.written = std::move(entry);
  slot.is_written = true;
  is_changed_ = true;
}

Task<Result<>> Draft::commit(Records::Batch batch) {
  Nodes::Changes changes;
  for (auto& [key, slot] : slots_) {
    if (!slot.is_written) continue;
    if (slot.stored) batch.remove_blob(slot.stored->blob());
    if (slot.stored && slot.stored->expires_at_ms() != 0)
      changes[expiry_key(slot.stored->expires_at_ms(), key)] = std::nullopt;
    std::optional<Bytes>& value = changes[key];
    if (!slot.written) continue;
    proto::StateEntry& entry = *slot.written;
    if (entry.value().size() > kMaxInlineBytes) {
      entry.set_blob_bytes(entry.value().size());
      *entry.mutable_blob() = batch.add_blob(std::exchange(*entry.mutable_value(), {}));
    }
    value = entry.SerializeAsString();
    if (entry.expires_at_ms() == 0) continue;
    changes[expiry_key(entry.expires_at_ms(), key)] = "";
    if (head_.first_expiry_ms() == 0 || entry.expires_at_ms() < head_.first_expiry_ms())
      head_.set_first_expiry_ms(entry.expires_at_ms());
  }
  return tree_.commit(std::move(head_), std::move(changes), std::move(batch));
}

}  // namespace tfaas::state
