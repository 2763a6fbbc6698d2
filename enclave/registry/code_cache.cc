#include "enclave/registry/code_cache.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr uint32_t kCodeCacheVersion = 1;
constexpr size_t kCodePieceBytes = 512 * kKiB;
constexpr size_t kMaxCodePieces = kMaxCodeCacheBytes / kCodePieceBytes;

// The places are fixed, so that no crash or race can leave a piece that nothing names.
Bytes place_of_piece(const std::string& id, size_t index) { return "code-cache/" + id + "/" + std::to_string(index); }

Bytes binding_of(const CodeCacheKey& key) {
  return crypto::sha256(crypto::transcript({"tfaas/1 code cache", key.measurement, key.id, key.hash}));
}

void remove_pieces_from(size_t index, const std::string& id, Records::Batch& batch) {
  for (; index < kMaxCodePieces; ++index) batch.remove(place_of_piece(id, index));
}

}  // namespace

Task<CodeCache> read_code_cache(Records* records, CodeCacheKey key) {
  const Bytes binding = binding_of(key);
  Bytes cache;
  Bytes cache_id;
  for (size_t index = 0;; ++index) {
    auto stored = co_await records->read(place_of_piece(key.id, index));
    proto::CodeCachePiece piece;
    if (!stored || !piece.ParseFromString(*stored) || piece.format_version() != kCodeCacheVersion) co_return nullptr;
    if (index == 0) cache_id = piece.cache_id();
    // The host may serve whatever was ever written at a place.
    if (piece.binding() != binding || piece.cache_id() != cache_id) co_return nullptr;
    cache = index == 0 ? std::move(*piece.mutable_data()) : std::move(cache) + piece.data();
    if (index + 1 >= piece.piece_count()) co_return std::make_shared<const Bytes>(std::move(cache));
  }
}

void put_code_cache(const CodeCacheKey& key, ByteView cache, Records::Batch& batch) {
  proto::CodeCachePiece piece;
  piece.set_format_version(kCodeCacheVersion);
  piece.set_binding(binding_of(key));
  piece.set_cache_id(crypto::random_bytes(16));
  piece.set_piece_count(static_cast<uint32_t>((cache.size() + kCodePieceBytes - 1) / kCodePieceBytes));
  for (size_t index = 0; index < piece.piece_count(); ++index) {
    piece.set_data(cache.substr(index * kCodePieceBytes, kCodePieceBytes));
    batch.put(place_of_piece(key.id, index), piece.SerializeAsString());
  }
  remove_pieces_from(piece.piece_count(), key.id, batch);
}

void remove_code_cache(const std::string& id, Records::Batch& batch) { remove_pieces_from(0, id, batch); }

}  // namespace tfaas
