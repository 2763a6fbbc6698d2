// The sealed chunks of an envelope and of its reply. docs/envelopes.md has the format.
#pragma once

#include <optional>

#include "enclave/base/limits.h"
#include "enclave/base/result.h"
#include "enclave/crypto/hpke.h"

namespace tfaas {

inline constexpr size_t kMaxSealedPlaintextBytes = 64 * kKiB;

// Holds what has arrived of an envelope, and gives it out in authenticated pieces.
class ChunkOpener {
 public:
  void add(ByteView bytes, bool is_last);
  // The first bytes, which are not sealed. Nothing until they are all there.
  Result<std::optional<Bytes>> take_header(size_t size_bytes);
  // Nothing until the next chunk is whole. The last one is whole only once it is known that nothing follows it.
  Result<std::optional<Bytes>> open_next(crypto::HpkeReceiver& receiver);

  [[nodiscard]] bool is_done() const { return is_done_; }
  [[nodiscard]] size_t held_bytes() const { return buffer_.size(); }

 private:
  [[nodiscard]] Result<std::optional<Bytes>> wait_for_more() const;

  Bytes buffer_;
  size_t used_bytes_ = 0;
  bool has_all_ = false;
  bool is_done_ = false;
};

// Its key comes from the request's and from a fresh nonce (RFC 9458, 4.4), so no two replies share one.
class ReplySealer {
 public:
  ReplySealer(const crypto::HpkeReceiver& request, ByteView encapsulated_key);

  // The next bytes of the reply.
  Bytes seal(ByteView plaintext, bool is_last);

 private:
  Bytes unsent_nonce_;
  Bytes key_;
  Bytes base_nonce_;
  uint64_t sequence_ = 0;
};

}  // namespace tfaas
