// The protocol "tfaas/1": attestation, then many calls in flight. See proto/tfaas/channel.proto.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "enclave/channel/frame_reader.h"
#include "enclave/channel/gateway.h"
#include "enclave/channel/session.h"
#include "enclave/identity/attester.h"

namespace tfaas {

class FrameSession : public Session, private Responder, public std::enable_shared_from_this<FrameSession> {
 public:
  FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry, Gateway& gateway);
  ~FrameSession() override;

  size_t receive(ByteView plaintext) override;

 private:
  enum class State : uint8_t { kUnattested, kReading, kWaiting, kClosed };

  void on_header(const proto::ClientFrame& header, size_t payload_bytes);
  void on_payload(ByteView piece);
  void on_frame_end(const proto::ClientFrame& header);
  void attest(uint32_t id, const proto::Attest& request);
  void authenticate(uint32_t id, const proto::Authenticate& proof);
  void begin_call(uint32_t id, const proto::Call& request, size_t payload_bytes);
  void cancel(uint32_t id);

  void on_admitted(Call& call) override;
  void on_result(Call& call, Result<Value> result) override;

  void wait();
  void stop_waiting();
  void reply(uint32_t id, proto::ServerFrame header, Bytes payload = {});
  void fail_connection(const Failure& failure);

  Transport& transport_;
  Bytes exporter_;
  const Attester& attester_;
  Registry& registry_;
  Gateway& gateway_;

  FrameReader reader_;
  State state_ = State::kUnattested;
  std::string provider_;
  std::unordered_map<uint32_t, CallRef> calls_;
  // Where the current frame's payload goes. With neither, it is dropped.
  CallRef incoming_call_;
  std::optional<Bytes> management_payload_;
};

}  // namespace tfaas
