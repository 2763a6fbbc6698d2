#include "enclave/envelope/keys.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"

namespace tfaas {

Bytes envelope_key_id(const crypto::HpkeRecipient& key) {
  return crypto::sha256(key.public_key()).substr(0, kEnvelopeKeyIdBytes);
}

Result<> NodeEnvelopeKey::claim(ByteView envelope_id, Time now) {
  // An id is a secret's hash, so 64 bits of it collide only by chance, and that costs one call.
  const uint64_t short_id = (uint64_t{read_u32_be(envelope_id)} << 32U) | read_u32_be(envelope_id.substr(4));
  if (opened_.contains(short_id)) {
    return Failure{.code = proto::ERROR_CODE_UNAVAILABLE,
                   .message =
                       "This envelope was delivered before, and is not opened twice. It may have run then, so repeat "
                       "the call only if that is safe.",
                   .may_have_run = true};
  }
  if (is_retired(now)) {
    return Failure{.code = proto::ERROR_CODE_UNAVAILABLE,
                   .message = "This envelope's key is retired, and it did not run. Attest, and seal it again.",
                   .is_misdirected = true};
  }
  opened_.insert(short_id);
  return Ok{};
}

const NodeEnvelopeKey& NodeEnvelopeKeys::current(Time now) {
  if (keys_.empty() || keys_.back()->is_retired(now)) keys_.push_back(std::make_shared<NodeEnvelopeKey>(now));
  erase_old(now);
  return *keys_.back();
}

std::shared_ptr<NodeEnvelopeKey> NodeEnvelopeKeys::find(ByteView id, Time now) {
  erase_old(now);
  const auto found = std::ranges::find_if(keys_, [id](const auto& key) { return key->id == id; });
  return found == keys_.end() ? nullptr : *found;
}

void NodeEnvelopeKeys::erase_old(Time now) {
  while (keys_.size() > kMaxKeys || (!keys_.empty() && now >= keys_.front()->retires_at + NodeEnvelopeKey::kLifetime))
    keys_.pop_front();
}

}  // namespace tfaas
