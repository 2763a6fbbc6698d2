#include "enclave/scheduler/hold_backs.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr std::chrono::milliseconds kFirstHold(250);
constexpr std::chrono::minutes kFirstSuspension(10);
constexpr std::chrono::hours kLongestHold(24);
// A function that does no harm for this long after its hold starts afresh.
constexpr std::chrono::hours kProbation(1);

Time end_of(const proto::HoldBack& hold) {
  return Time(std::chrono::milliseconds(std::min<uint64_t>(hold.until_unix_ms(), kLatestUnixMs)));
}

}  // namespace

void HoldBacks::restore(const proto::Start& start, Bytes tag_key, Time now) {
  tag_key_ = std::move(tag_key);
  for (const proto::HoldBack& hold : start.hold_backs()) by_tag_[hold.tag()] = hold;
  if (!start.crash_note().empty()) strike(start.crash_note(), now, true);
}

Bytes HoldBacks::tag_of(const Function& function) const {
  return crypto::hmac_sha256(tag_key_, crypto::transcript({function.id, function.hash}));
}

HoldBacks::Hold HoldBacks::find(const Bytes& tag) const {
  const auto found = by_tag_.find(tag);
  return found == by_tag_.end() ? Hold{} : Hold{end_of(found->second), found->second.is_suspended()};
}

HoldBacks::Hold HoldBacks::strike(const Bytes& tag, Time now, bool suspends) {
  std::erase_if(by_tag_, [&](const auto& entry) { return end_of(entry.second) + kProbation < now; });
  proto::HoldBack& hold = by_tag_[tag];
  const Duration first = suspends ? Duration(kFirstSuspension) : Duration(kFirstHold);
  const Duration length = std::min<Duration>(first * (1U << std::min(hold.strikes(), 20U)), kLongestHold);
  hold.set_tag(tag);
  hold.set_strikes(hold.strikes() + 1);
  hold.set_until_unix_ms(static_cast<uint64_t>(to_unix_ms(now + length)));
  hold.set_is_suspended(suspends);

  proto::EnclaveMessage message;
  *message.mutable_hold_back() = hold;
  host_.send(message);
  return find(tag);
}

size_t HoldBacks::count(Time now) const {
  return std::ranges::count_if(by_tag_, [&](const auto& entry) { return end_of(entry.second) > now; });
}

}  // namespace tfaas
