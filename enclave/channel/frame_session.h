// The protocol "tfaas/1": attestation, then many calls in flight. See proto/tfaas/channel.proto.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "enclave/channel/frame_calls.h"
#include "enclave/channel/frame_logs.h"
#include "enclave/channel/frame_reader.h"
#include "enclave/channel/frame_writer.h"
#include "enclave/channel/gateway.h"
#include "enclave/channel/session.h"
#include "enclave/identity/attester.h"

namespace tfaas {

// As Giver::grant_through.
using GrantRealm = std::function<Result<Bytes>(const std::string& provider, ByteView application)>;

class FrameSession : public Session, public std::enable_shared_from_this<FrameSession> {
 public:
  FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry, Gateway& gateway,
               GrantRealm grant_realm);

  size_t receive(ByteView plaintext) override;
  void on_room() override { close_if_drained(); }
  [[nodiscard]] Wait waits_for() const override;
  [[nodiscard]] size_t held_bytes() const override;
  void go_away() override;
  void refuse_requests() override;
  void give_up(const Failure& failure) override;

 private:
  enum class State : uint8_t { kUnattested, kReading, kWaiting, kClosed };

  void on_header(const proto::ClientFrame& header, size_t payload_bytes);
  void on_payload(ByteView piece);
  void on_frame_end(const proto::ClientFrame& header);
  void attest(uint32_t id, const proto::Attest& request);
  void authenticate(uint32_t id, const proto::Authenticate& proof);
  void hand_over(uint32_t id, ByteView application);

  void wait();
  void stop_waiting();
  void close_if_drained();

  Transport& transport_;
  Bytes exporter_;
  const Attester& attester_;
  GrantRealm grant_realm_;
  Registry& registry_;
  FrameWriter writer_;
  FrameCalls calls_;
  FrameLogs logs_{writer_, registry_};

  FrameReader reader_;
  State state_ = State::kUnattested;
  bool is_refusing_ = false;
  std::string provider_;
  // While the payload of an admitted request that is not a call arrives.
  std::optional<Bytes> management_payload_;
};

}  // namespace tfaas
