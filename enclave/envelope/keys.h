// The keys that envelopes are sealed to, and the memory that makes one sealed to a node's key run at most once.
#pragma once

#include <deque>
#include <memory>
#include <unordered_set>

#include "enclave/base/result.h"
#include "enclave/crypto/hpke.h"
#include "enclave/platform/clock.h"

namespace tfaas {

inline constexpr size_t kEnvelopeKeyIdBytes = 8;

Bytes envelope_key_id(const crypto::HpkeRecipient& key);

// It never forgets an envelope. Instead it is retired, and from then on runs none.
class NodeEnvelopeKey {
 public:
  static constexpr size_t kMaxEnvelopes = 65536;
  static constexpr std::chrono::minutes kLifetime{5};

  explicit NodeEnvelopeKey(Time now) : retires_at(now + kLifetime) {}

  [[nodiscard]] bool is_retired(Time now) const { return now >= retires_at || opened_.size() >= kMaxEnvelopes; }
  // Succeeds at most once for each id. A failure says that the call did not run only if it never will.
  Result<> claim(ByteView envelope_id, Time now);

  const crypto::HpkeRecipient recipient;
  const Bytes id = envelope_key_id(recipient);
  const Time retires_at;

 private:
  std::unordered_set<uint64_t> opened_;
};

class NodeEnvelopeKeys {
 public:
  // Retired keys stay for a while, to tell their senders that it is safe to seal again.
  static constexpr size_t kMaxKeys = 4;

  const NodeEnvelopeKey& current(Time now);
  // Null once it has been erased.
  std::shared_ptr<NodeEnvelopeKey> find(ByteView id, Time now);

 private:
  void erase_old(Time now);

  std::deque<std::shared_ptr<NodeEnvelopeKey>> keys_;  // Oldest first.
};

}  // namespace tfaas
