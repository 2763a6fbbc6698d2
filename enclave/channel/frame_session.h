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
#include "enclave/channel/management.h"
#include "enclave/channel/session.h"
#include "enclave/identity/attester.h"

namespace tfaas {

// The requests that need the realm's secrets.
struct RealmRequests {
  // As Giver::grant_through.
  std::function<Result<Bytes>(const std::string& provider, ByteView application)> grant_realm;
  // As UsageReporter::read.
  std::function<Task<Result<ManagementReply>>(std::string provider, uint64_t after_sequence)> read_usage;
};

struct SealedScope {
  std::string request_id;
  // If it is not empty, whose functions alone can be called: the envelope came by that provider's domain.
  std::string only_provider;
};

class FrameSession : public Session, public std::enable_shared_from_this<FrameSession> {
 public:
  FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry, Gateway& gateway,
               RealmRequests realm_requests);

  size_t receive(ByteView plaintext) override;
  void on_room() override { close_if_drained(); }
  [[nodiscard]] Wait waits_for() const override;
  [[nodiscard]] size_t held_bytes() const override;
  void go_away() override;
  void refuse_requests() override;
  void give_up(const Failure& failure) override;

  // The rest is for an envelope, and in frame_session_sealed.cc. That has no Attest, and one request, which changes
  // nothing in the registry. Its sender gives and waits for no credit, as HTTP has back-pressure of its own.
  void serve_sealed(SealedScope scope);
  [[nodiscard]] bool is_answered() const;
  void return_output_credit();

 private:
  struct Sealed {
    std::string only_provider;
    uint32_t request = 0;  // Its frame's id, once that has come.
    bool may_have_run = false;
  };

  Result<> admit_sealed(const proto::ClientFrame& header);
  [[nodiscard]] bool waits_for_credit() const;

  enum class State : uint8_t { kUnattested, kReading, kWaiting, kClosed };

  void on_header(const proto::ClientFrame& header, size_t payload_bytes);
  void on_payload(ByteView piece);
  void on_frame_end(const proto::ClientFrame& header);
  void begin_management(const proto::ClientFrame& header);
  Task<Result<ManagementReply>> carry_out(const proto::ClientFrame& request, Bytes payload);
  void attest(uint32_t id, const proto::Attest& request);
  void authenticate(uint32_t id, const proto::Authenticate& proof);
  void adopt(KeyRef key);
  // Null unless the connection has proved a full key.
  [[nodiscard]] const ProviderKey* full_key() const { return key_ && !key_->is_deploy_only ? key_.get() : nullptr; }
  void hand_over(uint32_t id, ByteView application);

  void refuse(uint32_t id, const Failure& failure);
  void wait();
  void stop_waiting();
  void close_if_drained();

  Transport& transport_;
  Bytes exporter_;
  const Attester& attester_;
  RealmRequests realm_requests_;
  Registry& registry_;
  Doorkeeper& doorkeeper_;
  FrameWriter writer_;
  FrameCalls calls_;
  FrameLogs logs_{writer_, registry_};

  FrameReader reader_;
  State state_ = State::kUnattested;
  bool is_refusing_ = false;
  KeyRef key_;
  // A key that revokes itself gets its answer before the connection ends.
  bool is_revoking_ = false;
  // While the payload of an admitted request that is not a call arrives.
  std::optional<Bytes> management_payload_;
  std::optional<Sealed> sealed_;
};

}  // namespace tfaas
