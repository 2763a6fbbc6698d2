#include "enclave/storage/records.h"

#include <deque>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

constexpr uint32_t kFormatVersion = 2;
constexpr size_t kPlaceBytes = 24;
constexpr size_t kPartitionBytes = 4;
// A record ends in its AES-GCM tag.
constexpr size_t kStampBytes = 16;
constexpr size_t kPieceBytes = 512 * kKiB;
// The host answers in order, so this bounds how long another read waits behind a blob.
constexpr size_t kPiecesAhead = 2;

Bytes context_of(const proto::Record& record, ByteView place) {
  return crypto::transcript(
      {"tfaas/1 record", std::to_string(record.format_version()), std::to_string(record.epoch()), place});
}

Records::Stamp stamp_of(ByteView record) { return Bytes(record.substr(record.size() - kStampBytes)); }

}  // namespace

Records::Records(HostStore& store, ByteView master_secret, uint32_t epoch, Shelf shelf)
    : store_(store), epoch_(epoch), shelf_(shelf), keys_(std::make_shared<Keys>(master_secret)) {}

Records::Keys::Keys(ByteView secret)
    : naming_key(crypto::derive(secret, "tfaas/1 record names")),
      encryption_key(crypto::derive(secret, "tfaas/1 record encryption")) {}

Records Records::sealed_partition(ByteView label) const {
  Records part = *this;
  part.partition_ = crypto::derive(keys_->naming_key, "tfaas/1 partition " + Bytes(label)).substr(0, kPartitionBytes);
  part.keys_ = std::make_shared<Keys>(crypto::derive(keys_->encryption_key, "tfaas/1 partition keys " + Bytes(label)));
  return part;
}

Bytes Records::name_of(ByteView place) const {
  return place == kRegistryPlace ? Bytes(place) : partition_ + keys_->names.of(place);
}

Task<Result<Bytes>> Records::read(Bytes place) {
  auto found = co_await find(std::move(place));
  if (!found) co_return found.failure();
  if (!*found) co_return tampered("a record is missing");
  co_return std::move(**found);
}

Task<Result<std::optional<Bytes>>> Records::find(Bytes place) {
  auto found = co_await find_stamped(std::move(place));
  if (!found) co_return found.failure();
  co_return std::move(found->plaintext);
}

Task<Result<Records::Stamped>> Records::find_stamped(Bytes place) {
  auto stored = co_await store_.get(name_of(place), shelf_);
  if (!stored) co_return stored.failure();
  const std::optional<Bytes>& value = *stored;
  if (!value) co_return Stamped{};
  proto::Record record;
  std::optional<Bytes> plaintext;
  if (record.ParseFromString(*value) && record.format_version() == kFormatVersion) {
    plaintext = keys_->cipher.decrypt(context_of(record, place), record.ciphertext());
  } else if (record.format_version() == 1) {
    plaintext = crypto::decrypt(keys_->encryption_key, context_of(record, place), record.ciphertext());
  }
  // Protobuf skips unknown fields, so the host could otherwise give a record any stamp by appending one.
  if (!plaintext || !value->ends_with(stamp_of(record.ciphertext())))
    co_return tampered("a record is not what the enclave wrote");
  co_return Stamped{std::move(plaintext), stamp_of(*value)};
}

Task<Result<Bytes>> Records::read_blob(proto::Blob blob) {
  std::deque<Task<Result<Bytes>>> reads;
  Bytes value;
  if (blob.pieces_size() > 1) value.reserve(blob.pieces_size() * kPieceBytes);
  for (int next = 0; next < blob.pieces_size() || !reads.empty(); reads.pop_front()) {
    while (next < blob.pieces_size() && reads.size() < kPiecesAhead) reads.push_back(read(blob.pieces(next++)));
    auto piece = co_await reads.front();
    if (!piece) co_return piece.failure();
    value += *piece;
  }
  co_return value;
}

Task<Ok> Records::yield() {
  [[maybe_unused]] const auto unread = co_await store_.get(Bytes(kRegistryPlace));
  co_return Ok{};
}

Records::Stamp Records::Batch::put(ByteView place, ByteView plaintext) {
  proto::Record record;
  record.set_format_version(kFormatVersion);
  record.set_epoch(records_.epoch_);
  record.set_ciphertext(records_.keys_->cipher.encrypt(context_of(record, place), plaintext));
  proto::Put& put = *commit_.add_puts();
  put.set_name(records_.name_of(place));
  put.set_value(record.SerializeAsString());
  return stamp_of(put.value());
}

void Records::Batch::expect(ByteView place, Stamp stamp) {
  proto::Expectation& expected = *commit_.add_expectations();
  expected.set_name(records_.name_of(place));
  expected.set_ending(std::move(stamp));
}

Bytes Records::Batch::add(ByteView plaintext) {
  Bytes place = records_.keys_->cipher.random_bytes(kPlaceBytes);
  put(place, plaintext);
  return place;
}

void Records::Batch::remove(ByteView place) { commit_.add_deletes(records_.name_of(place)); }

proto::Blob Records::Batch::add_blob(ByteView value) {
  proto::Blob blob;
  for (size_t offset = 0; offset < value.size(); offset += kPieceBytes) {
    blob.add_pieces(add(value.substr(offset, kPieceBytes)));
  }
  return blob;
}

void Records::Batch::remove_blob(const proto::Blob& blob) {
  for (const Bytes& place : blob.pieces()) remove(place);
}

}  // namespace tfaas
