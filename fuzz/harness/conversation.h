// One caller's connection, with the real code from its plaintext down to the store and up to the engine. A script
// plays the caller, and also the host and the threads: it decides what gets to happen between the caller's bytes.
#pragma once

#include <functional>

#include "enclave/channel/connections.h"
#include "enclave/channel/gateway.h"
#include "fuzz/harness/functions.h"
#include "fuzz/harness/realm.h"
#include "fuzz/harness/script.h"

namespace tfaas::fuzz {

// A protocol's own actions start at kFirstMessage.
enum CallerAction : uint8_t { kSend, kHold, kSplit, kRepeat, kWait, kGoAway, kFailWrites, kHangUp, kFirstMessage };
// What kHold stops, until the next one.
enum Held : uint8_t { kHeldStore = 1, kHeldFunctions = 2, kHeldCredit = 4, kHeldFlush = 8 };

class Conversation : private HostLink, private Network {
 public:
  Conversation();

  // Ends once all calls have. `encode` gives the bytes for one of the protocol's own actions.
  void play(Connection::SessionMaker make_session, const std::vector<Step>& steps,
            const std::function<Bytes(Step)>& encode);

  OpenRegistry open;
  FakeEngine engine;
  Scheduler scheduler;
  Gateway gateway;

  Bytes sent;
  Bytes received;
  // Before play() hung up. If so, `received` has all that the enclave had to say.
  bool stayed_open = false;

 private:
  void send(const proto::EnclaveMessage&) override {}
  void send_socket_bytes(uint64_t connection, ByteView bytes) override;
  std::unique_ptr<Egress> open_egress(FunctionRef) override { return nullptr; }

  void perform(Step step, const std::function<Bytes(Step)>& encode);
  void deliver(ByteView bytes);
  void settle();
  void wait(Duration duration);
  void hang_up();

  Connections connections_;
  uint8_t held_ = 0;
  size_t piece_bytes_ = boundary::kMaxRecordBytes;
  size_t uncredited_bytes_ = 0;
};

// For the responses of both versions of HTTP.
void check_response_headers(const HttpHeaders& headers);

}  // namespace tfaas::fuzz
