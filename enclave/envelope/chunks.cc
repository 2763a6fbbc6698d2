#include "enclave/envelope/chunks.h"

#include <utility>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr size_t kLengthBytes = 4;
constexpr size_t kMaxChunkBytes = kMaxSealedPlaintextBytes + crypto::kTagBytes;

ByteView associated_data(bool is_last) { return is_last ? "final" : ""; }

Failure damaged_envelope() {
  return bad_input("The envelope was changed or cut short on its way. Deliver the bytes exactly as they were sealed.");
}

}  // namespace

void ChunkOpener::add(ByteView bytes, bool is_last) {
  buffer_.erase(0, std::exchange(used_bytes_, 0));
  buffer_ += bytes;
  has_all_ = is_last;
}

Result<std::optional<Bytes>> ChunkOpener::wait_for_more() const {
  if (has_all_) return damaged_envelope();
  return std::optional<Bytes>();
}

Result<std::optional<Bytes>> ChunkOpener::take_header(size_t size_bytes) {
  if (buffer_.size() < size_bytes) return wait_for_more();
  used_bytes_ = size_bytes;
  return std::optional(buffer_.substr(0, size_bytes));
}

Result<std::optional<Bytes>> ChunkOpener::open_next(crypto::HpkeReceiver& receiver) {
  ByteView rest = ByteView(buffer_).substr(used_bytes_);
  if (rest.size() < kLengthBytes) return wait_for_more();
  const size_t length = read_u32_be(rest);
  rest.remove_prefix(kLengthBytes);
  const bool is_last = length == 0;
  const size_t size_bytes = is_last ? rest.size() : length;
  if (size_bytes > kMaxChunkBytes) return damaged_envelope();
  if (is_last ? !has_all_ : rest.size() < size_bytes) return wait_for_more();

  std::optional<Bytes> plaintext = receiver.open(associated_data(is_last), rest.substr(0, size_bytes));
  if (!plaintext) return damaged_envelope();
  used_bytes_ += kLengthBytes + size_bytes;
  is_done_ = is_last;
  return plaintext;
}

ReplySealer::ReplySealer(const crypto::HpkeReceiver& request, ByteView encapsulated_key)
    : unsent_nonce_(crypto::random_bytes(crypto::kKeyBytes)) {
  const Bytes secret = request.export_secret("tfaas/1 reply", crypto::kKeyBytes);
  const Bytes salt = Bytes(encapsulated_key) + unsent_nonce_;
  key_ = crypto::derive(secret, "key", crypto::kKeyBytes, salt);
  base_nonce_ = crypto::derive(secret, "nonce", crypto::kGcmNonceBytes, salt);
}

Bytes ReplySealer::seal(ByteView plaintext, bool is_last) {
  Bytes sealed = std::exchange(unsent_nonce_, {});
  do {
    const ByteView piece = plaintext.substr(0, kMaxSealedPlaintextBytes);
    plaintext.remove_prefix(piece.size());
    const bool is_final = is_last && plaintext.empty();
    Bytes nonce = base_nonce_;
    for (size_t place = 0; place < sizeof sequence_; ++place)
      writable_data(nonce)[nonce.size() - 1 - place] ^= static_cast<unsigned char>(sequence_ >> (8 * place));
    ++sequence_;
    append_u32_be(sealed, is_final ? 0 : piece.size() + crypto::kTagBytes);
    crypto::append_aes_gcm(sealed, key_ + nonce, associated_data(is_final), piece);
  } while (!plaintext.empty());
  return sealed;
}

}  // namespace tfaas
