#include "test/hostile-host/lying_ring.h"

#include <chrono>
#include <cstddef>
#include <thread>
#include <utility>

namespace tfaas::hostile {

void LyingRing::send_socket_bytes(uint64_t connection, std::string bytes) {
  const uint64_t other = std::exchange(last_connection_, connection);
  if (faults_.strikes("misroute-bytes")) write({other != connection ? other : faults_.distort(connection), bytes});
  send_record({connection, std::move(bytes)});
}

void LyingRing::send_record(Record record) {
  faults_.tick();
  if (faults_.strikes("drop-record")) return;
  if (!held_back_ && faults_.strikes("reorder-records")) {
    held_back_ = std::move(record);
    return;
  }
  if (faults_.strikes("repeat-record")) write(record);
  if (faults_.strikes("corrupt-record")) faults_.corrupt(record.payload);
  if (faults_.strikes("forge-message")) {
    for (int i = 0; i < 8; ++i) write({std::nullopt, forge_message().SerializeAsString()});
  }
  write(record);
  if (held_back_) write(*std::exchange(held_back_, std::nullopt));
}

void LyingRing::write(const Record& record) {
  // Each record is published as it is written, so the next one starts here.
  const uint64_t position = run_.memory().to_enclave.write_position;
  if (record.connection) {
    run_.link().send_socket_bytes(*record.connection, record.payload);
  } else {
    run_.link().send_message(record.payload);
  }
  if (run_.link().has_unsent() || record.payload.empty()) return run_.link().flush();
  publish(position, std::min(record.payload.size(), boundary::kMaxRecordBytes));
}

void LyingRing::publish(uint64_t position, size_t payload_bytes) {
  using boundary::RecordHeader;
  if (faults_.strikes("corrupt-header")) flip_bits(position, uint64_t{1} << faults_.below(64));
  if (faults_.strikes("race-header")) return race_headers();
  if (faults_.strikes("race-payload")) {
    const size_t offset = faults_.below(std::min<size_t>(payload_bytes, 8));
    return race(position, [&] { flip_bits(position + sizeof(RecordHeader) + offset, 0xFF); });
  }
  std::atomic<uint64_t>& write_cursor = run_.memory().to_enclave.write_position;
  if (faults_.strikes("race-cursor")) {
    const uint64_t mask = uint64_t{1} << faults_.below(24);
    return race(position, [&] { write_cursor ^= mask; });
  }
  run_.link().flush();
  std::atomic<uint64_t>& read_cursor = run_.memory().to_host.read_position;
  if (faults_.strikes("move-read-cursor")) read_cursor = faults_.distort(read_cursor);
  if (faults_.strikes("move-write-cursor")) {
    write_cursor = faults_.distort(write_cursor);
    run_.ring();
    // Time to see it, before the next record puts it right.
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// An enclave that fetched a size twice would pass the check and then overrun. That takes many tries, and the first
// bad size that it sees ends its run, so each size is bad only for an instant. The records are for no connection.
void LyingRing::race_headers() {
  constexpr size_t kCount = 64;
  constexpr std::string_view kFiller = "16 filling bytes";
  constexpr size_t kStrideBytes = sizeof(boundary::RecordHeader) + kFiller.size();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  run_.link().flush();
  while (!run_.has_exited() && std::chrono::steady_clock::now() < deadline) {
    const uint64_t first = run_.memory().to_enclave.write_position;
    for (size_t i = 0; i < kCount; ++i) run_.link().send_socket_bytes(UINT64_MAX, kFiller);
    size_t turn = 0;
    race(first + (kCount * kStrideBytes) - 1, [&] {
      const uint64_t size_at = first + (++turn % kCount * kStrideBytes) + offsetof(boundary::RecordHeader, size_bytes);
      std::atomic_ref high_byte(run_.memory().to_enclave.data[(size_at + 3) % boundary::kRingBytes]);
      high_byte.store(0x7F);
      high_byte.store(0);
    });
  }
}

void LyingRing::race(uint64_t position, const std::function<void()>& flip) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  run_.link().flush();
  while (run_.memory().to_enclave.read_position <= position && std::chrono::steady_clock::now() < deadline) {
    for (int i = 0; i < 1000; ++i) flip();
  }
}

void LyingRing::flip_bits(uint64_t position, uint64_t mask) {
  for (; mask != 0; mask >>= 8U, ++position) {
    std::atomic_ref(run_.memory().to_enclave.data[position % boundary::kRingBytes]) ^= static_cast<char>(mask);
  }
}

// Well formed, and untrue.
proto::HostMessage LyingRing::forge_message() {
  const uint64_t connection = faults_.pick(
      std::array{last_connection_, last_connection_ + 1, uint64_t{0}, (uint64_t{1} << 63U) + faults_.below(3)});
  const auto amount = static_cast<uint32_t>(faults_.distort(0));
  std::array<proto::HostMessage, 7> messages;
  messages[0].mutable_opened()->set_connection(connection);
  messages[1].mutable_closed()->set_connection(connection);
  messages[2].mutable_credit()->set_connection(connection);
  messages[2].mutable_credit()->set_bytes(amount);
  messages[3].mutable_store_reply()->set_id(faults_.below(20));
  messages[4].mutable_admission()->mutable_others()->set_max_functions(amount);
  messages[5].mutable_drain()->set_grace_ms(amount);
  messages[6].mutable_get_stats();
  return faults_.pick(messages);
}

}  // namespace tfaas::hostile
