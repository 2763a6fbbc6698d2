#include "enclave/channel/frame_session.h"

#include "enclave/channel/frame_writer.h"
#include "enclave/channel/management.h"
#include "enclave/identity/provider.h"

namespace tfaas {
namespace {

constexpr size_t kNonceBytes = 32;

}  // namespace

FrameSession::FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry,
                           Gateway& gateway)
    : transport_(transport),
      exporter_(std::move(exporter)),
      attester_(attester),
      registry_(registry),
      calls_(transport, gateway, [this] { stop_waiting(); }) {}

size_t FrameSession::receive(ByteView plaintext) {
  using Step = FrameReader::Step;
  ByteView rest = plaintext;
  while (state_ == State::kUnattested || state_ == State::kReading) {
    const Step step = reader_.next(rest);
    if (step == Step::kNeedsInput) break;
    if (step == Step::kHeader) on_header(reader_.header(), reader_.payload_bytes());
    if (step == Step::kPayload) on_payload(reader_.payload_piece());
    if (step == Step::kEnd) on_frame_end(reader_.header());
    if (step == Step::kMalformed) fail_connection(bad_input("A frame's header is malformed, or longer than 64 KiB."));
  }
  return plaintext.size() - rest.size();
}

void FrameSession::on_header(const proto::ClientFrame& header, size_t payload_bytes) {
  const uint32_t id = header.id();
  if (header.has_attest() != (state_ == State::kUnattested)) {
    return fail_connection(bad_input("A connection's first request, and no other, must be Attest."));
  }
  if (header.has_cancel()) return calls_.cancel(id);
  if (header.has_credit()) return calls_.add_credit(id, header.credit().cost());
  if (header.has_chunk()) {
    if (calls_.begin_chunk(id, header.chunk().is_last(), payload_bytes)) return;
    return fail_connection(
        bad_input("A chunk is over 64 KiB, has no credit, or is for an input that does not stream."));
  }
  if (id == 0 || calls_.contains(id)) return fail_connection(bad_input("A request's id is 0, or already in flight."));
  if (header.has_attest()) return attest(id, header.attest());
  if (header.has_authenticate()) return authenticate(id, header.authenticate());
  if (header.has_call()) {
    wait();
    return calls_.begin(id, provider_, header.call(), payload_bytes);
  }

  const Result<> admitted = admit_management(registry_, provider_, header, payload_bytes);
  if (!admitted) return send_frame(transport_, id, failure_frame(admitted.failure()));
  management_payload_.emplace();
}

void FrameSession::on_payload(ByteView piece) {
  calls_.on_payload(piece);
  if (management_payload_) *management_payload_ += piece;
}

void FrameSession::on_frame_end(const proto::ClientFrame& header) {
  calls_.on_frame_end();
  if (!management_payload_) return;
  // One at a time, so that a connection cannot pile up work, and a call sent after a deploy meets the new code.
  wait();
  manage(&registry_, provider_, header, std::exchange(management_payload_, std::nullopt).value())
      .then([session = weak_from_this(), id = header.id()](Result<ManagementReply> result) {
        const auto self = session.lock();
        if (!self) return;
        self->stop_waiting();
        if (!result) return send_frame(self->transport_, id, failure_frame(result.failure()));
        send_frame(self->transport_, id, std::move(result->header), std::move(result->payload));
      });
}

void FrameSession::attest(uint32_t id, const proto::Attest& request) {
  if (request.nonce().size() != kNonceBytes) return fail_connection(bad_input("A nonce is 32 bytes."));
  state_ = State::kReading;
  proto::ServerFrame frame;
  *frame.mutable_evidence() = attester_.evidence_for(request.nonce(), exporter_);
  send_frame(transport_, id, std::move(frame));
}

void FrameSession::authenticate(uint32_t id, const proto::Authenticate& proof) {
  if (!provider_.empty()) return fail_connection(bad_input("A connection proves one key, once."));
  const std::optional<std::string> provider = tfaas::authenticate(proof, attester_.realm(), exporter_);
  if (!provider) return fail_connection(unauthorized("The key's proof is not for this connection. Check the key."));
  provider_ = *provider;
  proto::ServerFrame frame;
  frame.mutable_done();
  send_frame(transport_, id, std::move(frame));
}

void FrameSession::wait() {
  state_ = State::kWaiting;
  transport_.pause();
}

void FrameSession::stop_waiting() {
  if (state_ != State::kWaiting) return;
  state_ = State::kReading;
  transport_.resume();
}

void FrameSession::fail_connection(const Failure& failure) {
  send_frame(transport_, 0, failure_frame(failure));
  state_ = State::kClosed;
  transport_.close();
}

}  // namespace tfaas
