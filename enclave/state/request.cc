#include "enclave/state/request.h"

#include <utf8_validity.h>

#include <algorithm>
#include <cmath>

namespace tfaas::state {
namespace {

constexpr size_t kPartBytes = 128;

// Each of these has its space's letter in front.
Result<> check_key(ByteView key, bool may_be_empty = false) {
  if (key.size() > kMaxKeyBytes + 1) return too_large("A key is at most 1,024 bytes. Shorten it, or use a hash of it.");
  if (key.size() < 2 && !may_be_empty) return bad_input("A key cannot be empty.");
  if (!utf8_range::IsStructurallyValid(key)) return bad_input("A key must be UTF-8.");
  return Ok{};
}

Result<> check_range(const Range& range) {
  if (range.limit < 1 || range.limit > kMaxPageKeys) return bad_input("A page has 1 to 1,000 keys. Change the limit.");
  if (auto fits = check_key(range.prefix, true); !fits) return fits;
  return check_key(range.after, true);
}

Result<> check_write(const Write& write, bool is_alone) {
  if (write.value.size() > kMaxEntryBytes) return value_too_large();
  if (!is_alone && write.kind > Write::Kind::kDelete) return bad_input("A transaction can only set and delete.");
  const double least = write.kind == Write::Kind::kSet ? Write::kSameExpiry : write.kind == Write::Kind::kAcquire;
  const bool is_in_range = write.kind == Write::Kind::kIncrement ? std::isfinite(write.number)
                           : write.kind == Write::Kind::kRelease ? write.number >= 0
                                                                 : write.number >= least && write.number <= kMaxTtlMs;
  if (!is_in_range) return bad_input("A time to live or an amount is out of range.");
  return check_key(write.key);
}

}  // namespace

size_t Request::size_bytes() const {
  size_t total = sizeof(Request) + key.size() + range.prefix.size() + range.after.size();
  for (const SeenKey& seen : leases) total += kPartBytes + seen.key.size();
  for (const SeenKey& seen : reads) total += kPartBytes + seen.key.size();
  for (const SeenRange& seen : ranges) total += kPartBytes + seen.range.prefix.size() + seen.range.after.size();
  for (const Write& write : writes) total += kPartBytes + write.key.size() + write.value.size();
  return total;
}

Result<> check_request(const Request& request) {
  constexpr size_t kMaxRanges = 100;
  if (request.kind == Request::Kind::kGet) return check_key(request.key);
  if (request.kind == Request::Kind::kList) return check_range(request.range);
  if (request.leases.size() + request.reads.size() + request.writes.size() > kMaxTransactionParts ||
      request.ranges.size() > kMaxRanges || request.size_bytes() > kMaxTransactionBytes) {
    return too_large("A transaction has at most 20,000 reads and writes, 100 lists and 16 MiB. Split it.");
  }
  for (const SeenRange& seen : request.ranges) {
    if (auto fits = check_range(seen.range); !fits) return fits;
  }
  for (const Write& write : request.writes) {
    if (auto fits = check_write(write, request.writes.size() == 1); !fits) return fits;
  }
  return Ok{};
}

}  // namespace tfaas::state
