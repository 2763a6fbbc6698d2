// A hostile host, or a slow peer, against one connection's bounds.
#include "enclave/channel/connection.h"

#include <gtest/gtest.h>

#include "enclave/channel/connections.h"
#include "enclave/egress/plain_cipher.h"

namespace tfaas {
namespace {

constexpr size_t kWindow = boundary::kConnectionWindowBytes;

class ConnectionTest : public testing::Test, public HostLink {
 protected:
  struct Reader : Session {
    size_t receive(ByteView plaintext) override {
      received += plaintext;
      return plaintext.size();
    }
    Bytes received;
  };

  ConnectionTest() {
    connection.serve([this](Transport&) { return reader; });
  }

  void send(const proto::EnclaveMessage& message) override {
    credit_bytes += message.credit().bytes();
    is_closed = is_closed || message.has_closed();
  }
  void send_socket_bytes(uint64_t, ByteView bytes) override { sent += bytes; }

  Bytes sent;
  size_t credit_bytes = 0;
  bool is_closed = false;
  std::shared_ptr<Reader> reader = std::make_shared<Reader>();
  Connections connections{*this, [] { return Time(); }};
  Connection& connection = *connections.accept(1, std::make_unique<PlainCipher>());
};

TEST_F(ConnectionTest, SendsNoMoreThanItsCreditAndClosesOnlyAfterTheRest) {
  connection.send(Bytes(kWindow + 10, 'x'));
  connection.close();
  connections.advance();
  EXPECT_EQ(sent.size(), kWindow);
  EXPECT_FALSE(is_closed);

  connection.add_credit(10);
  connections.advance();
  EXPECT_EQ(sent.size(), kWindow + 10);
  EXPECT_TRUE(is_closed);
}

TEST_F(ConnectionTest, GivesCreditOnlyForWhatWasRead) {
  connection.pause();
  connection.on_ciphertext(Bytes(kWindow, 'x'));
  connections.advance();
  EXPECT_EQ(credit_bytes, 0U);

  connection.resume();
  connections.advance();
  EXPECT_EQ(reader->received.size(), kWindow);
  EXPECT_EQ(credit_bytes, kWindow);
}

TEST_F(ConnectionTest, EndsWhenTheHostIgnoresItsCredit) {
  connection.pause();
  connection.on_ciphertext(Bytes(kWindow, 'x'));
  connection.on_ciphertext("x");
  connections.advance();
  EXPECT_TRUE(is_closed);
  EXPECT_EQ(connections.find(1), nullptr);
}

TEST_F(ConnectionTest, CannotBeReplacedOrImpersonatedByTheHost) {
  EXPECT_EQ(connections.accept(1, std::make_unique<PlainCipher>()), nullptr);
  EXPECT_EQ(connections.accept(Connections::kFirstOutboundId, std::make_unique<PlainCipher>()), nullptr);
}

}  // namespace
}  // namespace tfaas
