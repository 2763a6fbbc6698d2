// The enclave's end of the rings. The host sends and receives as it should, and also writes wherever it likes: between
// the enclave's steps, and while the enclave is handling a record.
#include <deque>
#include <memory>

#include "boundary/link.h"
#include "fuzz/harness/script.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace ring {

using namespace boundary;

enum Action : uint8_t {
  kHostSends,
  kEnclaveSends,
  kHostTurn,
  kEnclaveTurn,
  kMoveCursor,
  kScribble,
  kRace,
  kActionCount
};

constexpr size_t kMaxSentBytes = 3 * kRingBytes;

// What one side has yet to receive, while nobody has cheated.
struct Inbox : Receiver {
  void on_socket_bytes(uint64_t connection, std::string_view bytes) override {
    require(bytes.size() <= kMaxRecordBytes, "a record is bounded");
    receive(connection, bytes);
  }
  bool on_message(std::string_view serialized) override {
    require(serialized.size() <= kMaxHostMessageBytes, "a message is bounded");
    if (serialized.size() > kMaxRecordBytes) reach("a message in parts");
    receive(0, serialized);
    return true;
  }

  void receive(uint64_t connection, ByteView bytes) {
    const Bytes copy(bytes);
    received_bytes += bytes.size();
    if (meanwhile) meanwhile();
    require(bytes == copy, "the host cannot change a record that has been read");
    if (!is_honest) return;
    require(!due.empty() && due.front() == std::pair(connection, copy), "records arrive whole, once and in order");
    due.pop_front();
  }

  std::deque<std::pair<uint64_t, Bytes>> due;
  std::function<void()> meanwhile;
  size_t received_bytes = 0;
  bool is_honest = true;
};

class Rings {
 public:
  // False once the enclave would have exited.
  bool perform(Step step) {
    if (step.action == kHostSends) send(host_, to_enclave_, step.bytes);
    if (step.action == kEnclaveSends) send(enclave_, to_host_, step.bytes);
    if (step.action == kHostTurn) turn(host_, to_host_, is_host_asleep_);
    if (step.action == kEnclaveTurn) return turn(enclave_, to_enclave_, is_enclave_asleep_);
    if (step.action < kMoveCursor) return true;
    to_enclave_.is_honest = to_host_.is_honest = false;
    if (step.action == kMoveCursor) move_cursor(step.bytes);
    if (step.action == kScribble) scribble(step.bytes);
    if (step.action == kRace) {
      to_enclave_.meanwhile = [this, step, count = 0]() mutable {
        if (++count > 64) return;
        move_cursor(step.bytes);
        scribble(step.bytes.substr(std::min<size_t>(5, step.bytes.size())));
      };
    }
    return true;
  }

  // A side that sleeps takes no turn until its doorbell rings, so a lost wake-up leaves something undelivered.
  void finish() {
    is_host_asleep_ = is_enclave_asleep_ = false;
    if (!to_host_.is_honest) return static_cast<void>(perform({kEnclaveTurn}));
    while (!is_host_asleep_ || !is_enclave_asleep_) {
      if (!is_host_asleep_) perform({kHostTurn});
      if (!is_enclave_asleep_) perform({kEnclaveTurn});
    }
    require(to_host_.due.empty() && to_enclave_.due.empty(), "all that was sent arrives");
    if (to_enclave_.received_bytes > kRingBytes) reach("a ring that wraps");
  }

 private:
  // Connection 0 stands for a message.
  void send(Link& link, Inbox& inbox, ByteView bytes) {
    const uint8_t connection = take_number(bytes);
    // Seldom large, as that is slow.
    const uint8_t size = take_number(bytes);
    const size_t padding_bytes = size_t{1} << (size <= 20 ? size : size % 8U);
    Bytes payload = Bytes(padding_bytes - 1, static_cast<char>(sent_bytes_)).append(bytes);
    sent_bytes_ += payload.size();
    if (sent_bytes_ > kMaxSentBytes) return;
    if (connection == 0) {
      link.send_message(payload);
      inbox.due.emplace_back(0, std::move(payload));
      return;
    }
    link.send_socket_bytes(connection, payload);
    for (size_t at = 0; at < payload.size(); at += kMaxRecordBytes)
      inbox.due.emplace_back(connection, payload.substr(at, kMaxRecordBytes));
  }

  bool turn(Link& link, Inbox& inbox, bool& is_asleep) {
    const size_t before_bytes = inbox.received_bytes;
    link.stay_awake();
    const bool is_intact = link.drain(inbox);
    require(is_intact || !inbox.is_honest, "an honest peer never breaks the link");
    require(inbox.received_bytes - before_bytes <= kRingBytes + kMaxRecordBytes + kMaxHostMessageBytes, "a batch ends");
    if (!is_intact) reach("a broken ring");
    link.flush();
    is_asleep = link.prepare_to_sleep();
    return is_intact;
  }

  void move_cursor(ByteView bytes) {
    const uint8_t which = take_number(bytes);
    RingMemory& ring = which % 2 == 0 ? shared_->to_enclave : shared_->to_host;
    const auto distance = static_cast<uint64_t>(int64_t{take_number<int32_t>(bytes)});
    ((which & 2U) == 0 ? ring.write_position : ring.read_position) += distance << ((which & 4U) == 0 ? 0U : 32U);
    if ((which & 8U) != 0) ring.reader_sleeps = ring.writer_needs_room = distance;
  }

  // From where the enclave last said that it would read.
  void scribble(ByteView bytes) {
    RingMemory& ring = shared_->to_enclave;
    uint64_t position = ring.read_position + take_number(bytes);
    for (const char byte : bytes) ring.data[position++ % kRingBytes] = byte;
  }

  // Cleared, as new pages for each input would cost far more.
  static SharedMemory* empty_memory() {
    static SharedMemory memory;
    return std::construct_at(&memory);
  }

  SharedMemory* shared_ = empty_memory();
  bool is_host_asleep_ = false;
  bool is_enclave_asleep_ = false;
  Link host_{*shared_, Side::kHost, [this] { is_enclave_asleep_ = false; }};
  Link enclave_{*shared_, Side::kEnclave, [this] { is_host_asleep_ = false; }};
  Inbox to_host_;
  Inbox to_enclave_;
  size_t sent_bytes_ = 0;
};

void run(ByteView input) {
  std::vector<Step> steps = steps_of(input, kActionCount);
  steps.resize(std::min<size_t>(steps.size(), 32));
  const auto rings = std::make_unique<Rings>();
  for (const Step& step : steps) {
    if (!rings->perform(step)) return;
  }
  rings->finish();
}

std::vector<Bytes> make_seeds() {
  const Bytes small =
      step(kHostSends, "\7\1bytes") + step(kHostSends, number<uint16_t>(0) + "message") + step(kHostTurn);
  const Bytes large = step(kHostSends, number<uint16_t>(20) + "tail");
  const auto forge = [](RecordHeader header) {
    return step(kScribble, number(0).append(reinterpret_cast<const char*>(&header), sizeof header)) +
           step(kMoveCursor, number(0) + number<uint32_t>(sizeof header + header.size_bytes)) + step(kEnclaveTurn);
  };
  return {
      small + step(kEnclaveTurn) + step(kEnclaveSends, "\1\4reply") + step(kEnclaveTurn) + step(kHostTurn),
      large + small + step(kEnclaveSends, "\1\x14"),
      forge({RecordKind::kMessagePart, 4}) + forge({RecordKind::kSocketBytes, kMaxRecordBytes + 1}),
      small + step(kRace, number(0) + number<uint32_t>(16) + "\x10racing") + step(kEnclaveTurn),
      step(kMoveCursor, number(3) + number<uint32_t>(1)) + step(kEnclaveSends, "\1\4reply") + small,
  };
}

}  // namespace ring

const Target kRing{"ring", ring::run, ring::make_seeds, {"a ring that wraps", "a message in parts", "a broken ring"}};

}  // namespace tfaas::fuzz
