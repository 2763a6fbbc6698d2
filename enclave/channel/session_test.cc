// What each protocol says that it waits for, and holds. No function answers here, so an admitted call stays in flight.
#include "enclave/channel/frame_session.h"
#include "enclave/envelope/envelopes.h"
#include "enclave/http/http1_session.h"
#include "enclave/http/http2_session.h"
#include "enclave/registry/test_realm.h"
#include "enclave/scheduler/fake_engine.h"

namespace tfaas {
namespace {

using namespace std::string_literals;

struct NoPlatform : Platform {
  [[nodiscard]] std::string_view mode() const override { return "none"; }
  [[nodiscard]] bool is_for_development() const override { return true; }
  [[nodiscard]] const Sealer& sealer() const override { return keys; }
  [[nodiscard]] std::string root_of_trust() const override { return {}; }
  [[nodiscard]] Bytes quote(ByteView) const override { return {}; }
  void confine() const override {}

  FixedSealer keys{""};
};

struct Wire : Transport, HostLink {
  void send(Bytes plaintext) override { sent += plaintext; }
  [[nodiscard]] bool has_room() const override { return true; }
  void pause() override {}
  void resume() override {}
  void close() override { is_closed = true; }
  void send(const proto::EnclaveMessage&) override {}
  void send_socket_bytes(uint64_t, ByteView) override {}

  Bytes sent;
  bool is_closed = false;
};

class SessionTest : public TestRealm {
 protected:
  SessionTest() {
    proto::Start start;
    start.set_memory_mb(1024);
    scheduler.start(start, "tag key");
    EXPECT_EQ(deploy(ann, {{.name = "f", .is_public = true}}), "ok");
    loaded = *host.finish(start_find("f"));
  }

  Wait after(Session& session, ByteView bytes) const {
    session.receive(bytes);
    if (!wire.is_closed) session.on_room();
    return session.waits_for();
  }

  // The function then asks for the whole of its body.
  void run_function() {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (scheduler.has_turn()) scheduler.run_turn(lock, ThreadCpuClock());
  }

  static Bytes http2_frame(uint8_t type, uint8_t flags, uint32_t stream, ByteView payload) {
    Bytes frame;
    append_u32_be(frame, payload.size());
    frame = frame.substr(1) + static_cast<char>(type) + static_cast<char>(flags);
    append_u32_be(frame, stream);
    return frame.append(payload);
  }

  static Bytes http2_post(uint32_t stream, uint8_t flags, const std::string& path) {
    return http2_frame(NGHTTP2_HEADERS, flags, stream,
                       "\x83\x87\x01\x01x\x04"s + static_cast<char>(path.size()) + path);
  }

  static Bytes http2_start(ByteView settings = "") {
    return NGHTTP2_CLIENT_MAGIC + http2_frame(NGHTTP2_SETTINGS, 0, 0, settings);
  }

  static Bytes frame_head(const proto::ClientFrame& frame, size_t payload_bytes) {
    Bytes head;
    append_u32_be(head, frame.ByteSizeLong());
    append_u32_be(head, payload_bytes);
    return head + frame.SerializeAsString();
  }

  std::shared_ptr<FrameSession> attested_session() {
    auto session = std::make_shared<FrameSession>(wire, "exporter", attester, *registry, gateway, RealmRequests());
    EXPECT_EQ(session->waits_for(), Wait::kHandshake);
    proto::ClientFrame frame;
    frame.set_id(1);
    frame.mutable_attest()->set_nonce(Bytes(32, 'n'));
    EXPECT_EQ(after(*session, frame_head(frame, 0)), Wait::kIdle);
    return session;
  }

  [[nodiscard]] proto::ClientFrame call_frame() const {
    proto::ClientFrame frame;
    frame.set_id(2);
    frame.mutable_call()->set_function_id(loaded->id);
    return frame;
  }

  Wire wire;
  FakeEngine fake_engine;
  Scheduler scheduler{fake_engine, fake_engine, wire, clock, 1};
  Gateway gateway{*registry, scheduler};
  Attester attester{NoPlatform(), {}, "none"};
  FunctionRef loaded;
};

TEST_F(SessionTest, Http1WaitsForAHeadAndForABodyThatIsDroppedOrCollected) {
  Http1Session session(wire, gateway);
  EXPECT_EQ(after(session, "\r\n"), Wait::kIdle);
  EXPECT_EQ(after(session, "POST /nothing HTTP/1.1\r\nHost: x\r\n"), Wait::kRequest);
  EXPECT_EQ(after(session, "Content-Length: 2\r\n\r\n1"), Wait::kRequest);
  EXPECT_EQ(after(session, "2"), Wait::kIdle);
  EXPECT_EQ(after(session, "POST /" + loaded->id + " HTTP/1.1\r\nHost: x\r\nContent-Length: 99999\r\n\r\n"),
            Wait::kNothing);
  after(session, Bytes(50'000, 'x'));
  EXPECT_GE(session.held_bytes(), 50'000U);
  run_function();
  EXPECT_EQ(session.waits_for(), Wait::kRequest);
}

TEST_F(SessionTest, Http1ServesOnAfterGoAwayAndSaysThatItCloses) {
  Http1Session session(wire, gateway);
  session.go_away();
  EXPECT_FALSE(wire.is_closed);
  after(session, "GET /nothing HTTP/1.1\r\nHost: x\r\n\r\n");
  EXPECT_TRUE(wire.sent.starts_with("HTTP/1.1 404"));
  EXPECT_NE(wire.sent.find("connection: close\r\n"), Bytes::npos);
  EXPECT_TRUE(wire.is_closed);
}

TEST_F(SessionTest, Http2WaitsForAHeadAndForAWindowAndForABodyThatIsCollected) {
  Http2Session session(wire, gateway);
  const Bytes no_window = "\0\4\0\0\0\0"s;
  EXPECT_EQ(after(session, http2_start(no_window)), Wait::kIdle);
  EXPECT_EQ(after(session, http2_post(1, NGHTTP2_FLAG_END_STREAM, "/nothing")), Wait::kRequest);
  EXPECT_EQ(after(session, http2_frame(NGHTTP2_CONTINUATION, NGHTTP2_FLAG_END_HEADERS, 1, "")), Wait::kReader);
  EXPECT_EQ(after(session, http2_post(3, NGHTTP2_FLAG_END_HEADERS, "/" + loaded->id)), Wait::kNothing);
  run_function();
  EXPECT_NE(session.waits_for(), Wait::kNothing);
}

TEST_F(SessionTest, Http2RefusesAStreamWhoseHeadEndsAfterTheGrace) {
  Http2Session session(wire, gateway);
  after(session, http2_start() + http2_post(1, NGHTTP2_FLAG_END_STREAM, "/" + loaded->id));
  session.go_away();
  session.refuse_requests();
  after(session, http2_frame(NGHTTP2_CONTINUATION, NGHTTP2_FLAG_END_HEADERS, 1, ""));
  EXPECT_TRUE(wire.sent.ends_with(http2_frame(NGHTTP2_RST_STREAM, 0, 1, "\0\0\0\7"s)));
  EXPECT_FALSE(scheduler.has_calls());
  EXPECT_TRUE(wire.is_closed);
}

TEST_F(SessionTest, AnEnvelopeThatStallsIsWaitedForAndItsBytesAreCounted) {
  Envelopes envelopes(attester, gateway, clock);
  gateway.envelopes = &envelopes;
  Http1Session session(wire, gateway);
  const auto feed = [&](const Bytes& bytes) {
    after(session, bytes);
    while (envelopes.advance()) {
    }
    return session.waits_for();
  };
  EXPECT_EQ(feed("POST /.well-known/tfaas/envelope HTTP/1.1\r\nHost: x\r\nContent-Length: 99999\r\n\r\n"),
            Wait::kRequest);
  Bytes start = "\1" + envelope_key_id(attester.envelope_key()) + crypto::HpkeRecipient().public_key();
  append_u32_be(start, 60'000);
  EXPECT_EQ(feed(start + Bytes(50'000, 'x')), Wait::kRequest);
  EXPECT_GE(session.held_bytes(), 50'000U);
  EXPECT_TRUE(wire.sent.empty());
  feed(Bytes(10'000, 'x'));
  EXPECT_TRUE(wire.sent.starts_with("HTTP/1.1 400"));
  EXPECT_LT(session.held_bytes(), 10'000U);
}

TEST_F(SessionTest, FramesWaitForTheRestOfAFrameButNotDuringACall) {
  const auto session = attested_session();
  const Bytes head = frame_head(call_frame(), 1000);
  EXPECT_EQ(after(*session, head.substr(0, 1)), Wait::kRequest);
  EXPECT_EQ(after(*session, head.substr(1) + Bytes(999, '1')), Wait::kRequest);
  EXPECT_EQ(session->held_bytes(), 999U);
  EXPECT_EQ(after(*session, "1"), Wait::kNothing);
  EXPECT_EQ(session->held_bytes(), 0U);
}

TEST_F(SessionTest, FramesCountWhatManyShortHeadersTakeUntilTheirCallEnds) {
  const auto session = attested_session();
  proto::ClientFrame frame = call_frame();
  proto::HttpRequestHead& http = *frame.mutable_call()->mutable_http();
  http.set_method("GET");
  http.set_target("/");
  for (int i = 0; i < 10'000; ++i) http.add_headers()->set_name("a");
  after(*session, frame_head(frame, 0));
  EXPECT_GT(session->held_bytes(), 10 * frame.ByteSizeLong());
  frame.mutable_cancel();
  EXPECT_EQ(after(*session, frame_head(frame, 0)), Wait::kIdle);
  EXPECT_EQ(session->held_bytes(), 0U);
}

TEST_F(SessionTest, FramesRefuseACallPastTheMostInFlight) {
  constexpr uint32_t kMost = 16'384;
  const auto session = attested_session();
  proto::ClientFrame frame = call_frame();
  for (uint32_t index = 0; index <= kMost; ++index) {
    // So that no function's own queue fills.
    if (index % 1000 == 0) {
      const std::string name = "f" + std::to_string(index);
      ASSERT_EQ(deploy(ann, {{.name = name, .is_public = true}}), "ok");
      loaded = *host.finish(start_find(name));
      frame = call_frame();
      wire.sent.clear();
    }
    ASSERT_EQ(wire.sent, "") << index;
    frame.set_id(index + 1);
    after(*session, frame_head(frame, 0));
  }
  EXPECT_NE(wire.sent.find("16,384 calls in flight"), Bytes::npos);
}

}  // namespace
}  // namespace tfaas
