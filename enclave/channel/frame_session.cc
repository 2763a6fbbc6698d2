#include "enclave/channel/frame_session.h"

#include "enclave/channel/management.h"
#include "enclave/identity/provider.h"

namespace tfaas {
namespace {

constexpr size_t kNonceBytes = 32;

}  // namespace

FrameSession::FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry,
                           Gateway& gateway, GrantRealm grant_realm)
    : transport_(transport),
      exporter_(std::move(exporter)),
      attester_(attester),
      grant_realm_(std::move(grant_realm)),
      registry_(registry),
      writer_(transport, registry),
      calls_(writer_, gateway, [this] { stop_waiting(); }) {}

size_t FrameSession::receive(ByteView plaintext) {
  using Step = FrameReader::Step;
  ByteView rest = plaintext;
  while (state_ == State::kUnattested || state_ == State::kReading) {
    const Step step = reader_.next(rest);
    if (step == Step::kNeedsInput) break;
    if (step == Step::kHeader) on_header(reader_.header(), reader_.payload_bytes());
    if (step == Step::kPayload) on_payload(reader_.payload_piece());
    if (step == Step::kEnd) on_frame_end(reader_.header());
    if (step == Step::kMalformed) give_up(bad_input("A frame's header is malformed. Use the host's version of tfaas."));
    if (step == Step::kTooLarge) give_up(too_large("A frame's header is at most 64 KiB. Put the data in its payload."));
  }
  return plaintext.size() - rest.size();
}

Wait FrameSession::waits_for() const {
  if (state_ == State::kUnattested) return Wait::kHandshake;
  if (state_ == State::kWaiting) return Wait::kNothing;
  if (reader_.is_in_frame()) return Wait::kRequest;
  return calls_.is_empty() ? Wait::kIdle : Wait::kNothing;
}

size_t FrameSession::held_bytes() const {
  return reader_.held_bytes() + calls_.held_bytes() + logs_.held_bytes() +
         (management_payload_ ? management_payload_->size() : 0);
}

void FrameSession::go_away() {
  proto::ServerFrame frame;
  frame.mutable_go_away();
  writer_.send(0, std::move(frame));
  logs_.stop_waiting();
}

void FrameSession::refuse_requests() {
  is_refusing_ = true;
  close_if_drained();
}

// The last frame tells the client that whatever it has sent since, and that has no answer, did not run.
void FrameSession::close_if_drained() {
  if (is_refusing_ && state_ != State::kWaiting && calls_.is_empty() && !management_payload_) give_up(misdirected());
}

void FrameSession::on_header(const proto::ClientFrame& header, size_t payload_bytes) {
  const uint32_t id = header.id();
  if (header.has_attest() != (state_ == State::kUnattested)) {
    return give_up(bad_input("A connection's first request, and no other, must be Attest."));
  }
  if (header.has_cancel()) logs_.cancel(id);
  if (header.has_cancel()) return calls_.cancel(id);
  if (header.has_credit()) return calls_.add_credit(id, header.credit().cost());
  if (header.has_chunk()) {
    if (calls_.begin_chunk(id, header.chunk().is_last(), payload_bytes)) return;
    return give_up(bad_input("A chunk is over 64 KiB, has no credit, or is for an input that does not stream."));
  }
  if (id == 0 || calls_.contains(id) || logs_.contains(id))
    return give_up(bad_input("A request's id is 0, or already in flight."));
  if (header.has_attest()) return attest(id, header.attest());
  if (header.has_authenticate()) return authenticate(id, header.authenticate());
  if (is_refusing_) return writer_.send(id, failure_frame(misdirected()));
  if (header.has_application()) return hand_over(id, header.application());
  if (header.has_call()) {
    wait();
    return calls_.begin(id, provider_, header.call(), payload_bytes);
  }

  const Result<> admitted = admit_management(registry_, provider_, header, payload_bytes);
  if (!admitted) return writer_.send(id, failure_frame(admitted.failure()));
  if (header.has_read_logs()) return logs_.begin(id, provider_, header.read_logs());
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
        if (!result) return self->writer_.send(id, failure_frame(result.failure()));
        self->writer_.send(id, std::move(result->header), std::move(result->payload));
      });
}

void FrameSession::attest(uint32_t id, const proto::Attest& request) {
  if (request.nonce().size() != kNonceBytes) return give_up(bad_input("A nonce is 32 bytes."));
  state_ = State::kReading;
  proto::ServerFrame frame;
  *frame.mutable_evidence() = attester_.evidence_for(request.nonce(), exporter_);
  writer_.send(id, std::move(frame));
}

void FrameSession::authenticate(uint32_t id, const proto::Authenticate& proof) {
  if (!provider_.empty()) return give_up(bad_input("A connection proves one key, once."));
  const std::optional<std::string> provider = tfaas::authenticate(proof, attester_.realm(), exporter_);
  if (!provider) return give_up(unauthorized("The key's proof is not for this connection. Check the key."));
  provider_ = *provider;
  proto::ServerFrame frame;
  frame.mutable_done();
  writer_.send(id, std::move(frame));
}

void FrameSession::hand_over(uint32_t id, ByteView application) {
  Result<Bytes> grant = grant_realm_(provider_, application);
  // Judging an application takes milliseconds, so a connection gets one refusal.
  if (!grant) return give_up(grant.failure());
  proto::ServerFrame frame;
  frame.set_grant(std::move(*grant));
  writer_.send(id, std::move(frame));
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

void FrameSession::give_up(const Failure& failure) {
  writer_.send(0, failure_frame(failure));
  state_ = State::kClosed;
  transport_.close();
}

}  // namespace tfaas
