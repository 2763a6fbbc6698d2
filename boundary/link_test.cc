#include "boundary/link.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <memory>
#include <semaphore>
#include <thread>
#include <vector>

namespace tfaas::boundary {
namespace {

struct Inbox : Receiver {
  void on_socket_bytes(uint64_t connection, std::string_view bytes) override { sockets[connection] += bytes; }
  bool on_message(std::string_view serialized) override {
    messages.emplace_back(serialized);
    return true;
  }

  std::map<uint64_t, std::string> sockets;
  std::vector<std::string> messages;
};

std::string patterned(size_t size_bytes) {
  std::string bytes(size_bytes, '\0');
  for (size_t i = 0; i < size_bytes; ++i) bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

class LinkTest : public testing::Test {
 protected:
  void forge(RecordHeader header, uint64_t write_position) {
    std::memcpy(shared->to_enclave.data.data(), &header, sizeof header);
    shared->to_enclave.write_position = write_position;
  }

  std::unique_ptr<SharedMemory> shared = std::make_unique<SharedMemory>();
  std::counting_semaphore<> host_bell{0};
  std::counting_semaphore<> enclave_bell{0};
  Link host{*shared, Side::kHost, [this] { enclave_bell.release(); }};
  Link enclave{*shared, Side::kEnclave, [this] { host_bell.release(); }};
  Inbox inbox;
};

TEST_F(LinkTest, ShowsABatchOnlyOnceItIsFlushed) {
  host.send_socket_bytes(7, "abc");
  host.send_message("");
  ASSERT_TRUE(enclave.drain(inbox));
  EXPECT_TRUE(inbox.sockets.empty());

  host.flush();
  ASSERT_TRUE(enclave.drain(inbox));
  EXPECT_EQ(inbox.sockets[7], "abc");
  EXPECT_EQ(inbox.messages, std::vector<std::string>{""});
}

TEST_F(LinkTest, RingsOnceForASleeperAndNeverForAPeerThatIsAwake) {
  host.send_message("first");
  host.flush();
  EXPECT_FALSE(enclave_bell.try_acquire());
  EXPECT_FALSE(enclave.prepare_to_sleep());

  ASSERT_TRUE(enclave.drain(inbox));
  ASSERT_TRUE(enclave.prepare_to_sleep());
  for (int i = 0; i < 100; ++i) {
    host.send_message("more");
    host.flush();
  }
  EXPECT_TRUE(enclave_bell.try_acquire());
  EXPECT_FALSE(enclave_bell.try_acquire());
}

TEST_F(LinkTest, CarriesFarMoreThanTheRingHoldsBetweenTwoThreadsThatSleep) {
  const std::string large = patterned(40 * kRingBytes + 13);
  std::jthread sender([&] {
    Inbox replies;
    enclave.send_message(large);
    enclave.send_socket_bytes(1, large);
    enclave.send_message("end");
    while (enclave.drain(replies) && replies.messages.empty()) {
      enclave.flush();
      if (enclave.prepare_to_sleep()) enclave_bell.acquire();
    }
  });
  while (host.drain(inbox) && inbox.messages.size() < 2) {
    host.flush();
    if (host.prepare_to_sleep()) host_bell.acquire();
  }
  host.send_message("thanks");
  host.flush();
  EXPECT_TRUE(inbox.messages.at(0) == large);
  EXPECT_TRUE(inbox.sockets[1] == large);
}

TEST_F(LinkTest, BreaksOnAPositionPastTheRing) {
  forge({RecordKind::kSocketBytes, 1, 1}, kRingBytes + 1);
  EXPECT_FALSE(enclave.drain(inbox));
  EXPECT_TRUE(inbox.sockets.empty());
}

TEST_F(LinkTest, BreaksOnAPositionThatGoesBack) {
  host.send_message("abc");
  host.flush();
  ASSERT_TRUE(enclave.drain(inbox));
  shared->to_enclave.write_position = 0;
  EXPECT_FALSE(enclave.drain(inbox));
}

TEST_F(LinkTest, BreaksOnARecordLongerThanWhatWasPublished) {
  forge({RecordKind::kSocketBytes, 100, 1}, sizeof(RecordHeader) + 99);
  EXPECT_FALSE(enclave.drain(inbox));
  EXPECT_TRUE(inbox.sockets.empty());
}

TEST_F(LinkTest, BreaksOnAnOversizedRecord) {
  forge({RecordKind::kSocketBytes, kMaxRecordBytes + 1, 1}, kRingBytes);
  EXPECT_FALSE(enclave.drain(inbox));
  EXPECT_TRUE(inbox.sockets.empty());
}

TEST_F(LinkTest, BreaksOnAnUnknownKindOfRecord) {
  forge({RecordKind{}, 0, 0}, sizeof(RecordHeader));
  EXPECT_FALSE(enclave.drain(inbox));
}

TEST_F(LinkTest, BreaksOnAnOversizedMessage) {
  host.send_message(patterned(kMaxHostMessageBytes + 1));
  bool is_intact = true;
  for (int round = 0; round < 4 && is_intact; ++round) {
    host.flush();
    is_intact = enclave.drain(inbox);
    enclave.flush();
  }
  EXPECT_FALSE(is_intact);
  EXPECT_TRUE(inbox.messages.empty());
}

TEST_F(LinkTest, WritesNothingWhileTheReaderClaimsToBeAhead) {
  shared->to_host.read_position = 1;
  enclave.send_message("abc");
  enclave.flush();
  EXPECT_EQ(shared->to_host.write_position, 0U);
}

}  // namespace
}  // namespace tfaas::boundary
