// No wake-up is lost because each side stores its own word, then loads the other's, and all of these
// accesses are sequentially consistent: at least one side sees what the other did.
#include "boundary/link.h"

#include <utility>

namespace tfaas::boundary {

Link::Link(SharedMemory& shared, Side side, std::function<void()> ring_doorbell)
    : inbound_(side == Side::kEnclave ? shared.to_enclave : shared.to_host),
      outbound_(side == Side::kEnclave ? shared.to_host : shared.to_enclave),
      reader_(inbound_),
      writer_(outbound_),
      ring_doorbell_(std::move(ring_doorbell)),
      max_message_bytes_(side == Side::kEnclave ? kMaxHostMessageBytes : kMaxEnclaveMessageBytes) {}

void Link::send_socket_bytes(uint64_t connection, std::string_view bytes) {
  for (size_t offset = 0; offset < bytes.size(); offset += kMaxRecordBytes) {
    send(RecordKind::kSocketBytes, connection, bytes.substr(offset, kMaxRecordBytes));
  }
}

void Link::send_message(std::string_view serialized) {
  for (; serialized.size() > kMaxRecordBytes; serialized.remove_prefix(kMaxRecordBytes)) {
    send(RecordKind::kMessagePart, 0, serialized.substr(0, kMaxRecordBytes));
  }
  send(RecordKind::kMessageEnd, 0, serialized);
}

void Link::send(RecordKind kind, uint64_t connection, std::string_view payload) {
  if (unsent_.empty() && writer_.write(kind, connection, payload)) return;
  unsent_.push_back({kind, connection, std::string(payload)});
}

void Link::write_unsent() {
  while (!unsent_.empty() && writer_.write(unsent_.front().kind, unsent_.front().connection, unsent_.front().payload)) {
    unsent_.pop_front();
  }
}

bool Link::drain(Receiver& receiver) {
  // No room is released meanwhile, so an honest peer cannot pass this bound. A hostile one could.
  for (size_t batch_bytes = 0; batch_bytes < kRingBytes;) {
    Record record{};
    const RingReader::Outcome outcome = reader_.read(record);
    if (outcome == RingReader::Outcome::kEmpty) break;
    if (outcome == RingReader::Outcome::kBroken || !hand_over(record, receiver)) return false;
    batch_bytes += sizeof(RecordHeader) + record.payload.size();
  }
  return true;
}

bool Link::hand_over(const Record& record, Receiver& receiver) {
  const RecordKind kind = record.header.kind;
  if (kind == RecordKind::kSocketBytes) {
    receiver.on_socket_bytes(record.header.connection, record.payload);
    return true;
  }
  if (kind != RecordKind::kMessagePart && kind != RecordKind::kMessageEnd) return false;
  if (record.payload.size() > max_message_bytes_ - partial_message_.size()) return false;
  partial_message_ += record.payload;
  return kind == RecordKind::kMessagePart || receiver.on_message(std::exchange(partial_message_, {}));
}

void Link::flush() {
  if (!unsent_.empty()) {
    outbound_.writer_needs_room.store(1);
    write_unsent();
    if (unsent_.empty()) outbound_.writer_needs_room.store(0);
  }
  const bool has_news = writer_.publish();
  const bool made_needed_room = reader_.release() && inbound_.writer_needs_room.load() != 0;
  if ((has_news || made_needed_room) && outbound_.reader_sleeps.exchange(0) != 0) ring_doorbell_();
}

bool Link::prepare_to_sleep() {
  inbound_.reader_sleeps.store(1);
  const bool can_write = !unsent_.empty() && writer_.has_room_for(unsent_.front().payload.size());
  if (reader_.is_empty() && !can_write) return true;
  stay_awake();
  return false;
}

void Link::stay_awake() { inbound_.reader_sleeps.store(0, std::memory_order_relaxed); }

}  // namespace tfaas::boundary
