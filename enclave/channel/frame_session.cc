#include "enclave/channel/frame_session.h"

#include "enclave/channel/access_requests.h"
#include "enclave/channel/state_requests.h"
#include "enclave/identity/provider.h"

namespace tfaas {
namespace {

constexpr size_t kNonceBytes = 32;

}  // namespace

FrameSession::FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry,
                           Gateway& gateway, RealmRequests realm_requests)
    : transport_(transport),
      exporter_(std::move(exporter)),
      attester_(attester),
      realm_requests_(std::move(realm_requests)),
      registry_(registry),
      doorkeeper_(gateway.doorkeeper()),
      writer_(transport, registry),
      calls_(writer_, gateway, [this] { stop_waiting(); }) {}

size_t FrameSession::receive(ByteView plaintext) {
  using Step = FrameReader::Step;
  ByteView rest = plaintext;
  while (state_ == State::kUnattested || state_ == State::kReading) {
    if (sealed_ && waits_for_credit()) break;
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
  if (sealed_) {
    if (const Result<> admitted = admit_sealed(header); !admitted) return give_up(admitted.failure());
  }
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
    return calls_.begin(id, full_key(), header.call(), payload_bytes);
  }

  const Result<> admitted = admit_management(registry_, key_.get(), header, payload_bytes);
  if (!admitted) return refuse(id, admitted.failure());
  if (header.has_read_logs()) return logs_.begin(id, key_->provider, header.read_logs());
  management_payload_.emplace();
}

void FrameSession::on_payload(ByteView piece) {
  calls_.on_payload(piece);
  if (management_payload_) *management_payload_ += piece;
}

void FrameSession::on_frame_end(const proto::ClientFrame& header) {
  if (sealed_ && header.has_call()) sealed_->may_have_run = calls_.contains(header.id());
  calls_.on_frame_end();
  if (!management_payload_) return;
  // One at a time, so that a connection cannot pile up work, and a call sent after a deploy meets the new code.
  wait();
  if (!key_ || header.has_present()) return begin_management(header);
  // Another node may just have revoked the key, which closes the connection.
  registry_.catch_up().then([session = weak_from_this(), header](const Result<>& current) {
    const auto self = session.lock();
    if (!self || self->state_ == State::kClosed) return;
    if (current) return self->begin_management(header);
    self->management_payload_.reset();
    self->stop_waiting();
    self->refuse(header.id(), current.failure());
  });
}

void FrameSession::begin_management(const proto::ClientFrame& header) {
  is_revoking_ = header.has_revoke_key();
  carry_out(header, std::exchange(management_payload_, std::nullopt).value())
      .then([session = weak_from_this(), id = header.id()](Result<ManagementReply> result) {
        const auto self = session.lock();
        if (!self) return;
        self->stop_waiting();
        if (!result) self->refuse(id, result.failure());
        if (result) self->writer_.send(id, std::move(result->header), std::move(result->payload));
        if (std::exchange(self->is_revoking_, false) && self->key_->is_revoked) self->give_up(key_refused());
      });
}

Task<Result<ManagementReply>> FrameSession::carry_out(const proto::ClientFrame& request, Bytes payload) {
  if (request.has_read_usage())
    return realm_requests_.read_usage(key_->provider, request.read_usage().after_sequence());
  if (is_access_request(request)) return manage_access(&registry_, &doorkeeper_, key_, request);
  if (is_state_request(request)) return manage_state(&registry_, key_, request, std::move(payload));
  return manage(&registry_, key_, request, std::move(payload));
}

void FrameSession::attest(uint32_t id, const proto::Attest& request) {
  if (request.nonce().size() != kNonceBytes) return give_up(bad_input("A nonce is 32 bytes."));
  // A node that has lost its store, or that an upgrade has left behind, sends the client on to another.
  wait();
  registry_.catch_up().then([session = weak_from_this(), id, nonce = request.nonce()](const Result<>& current) {
    const auto self = session.lock();
    if (!self || self->state_ == State::kClosed) return;
    if (!current) return self->give_up(current.failure());
    self->stop_waiting();
    proto::ServerFrame frame;
    *frame.mutable_evidence() = self->attester_.evidence_for(nonce, self->exporter_);
    self->writer_.send(id, std::move(frame));
  });
}

void FrameSession::authenticate(uint32_t id, const proto::Authenticate& proof) {
  if (key_) return give_up(bad_input("A connection proves one key, once."));
  const std::optional<std::string> provider = tfaas::authenticate(proof, attester_.realm(), exporter_);
  if (!provider) return give_up(unauthorized("The key's proof is not for this connection. Check the key."));
  wait();
  registry_.find_key(*provider, proof.public_key()).then([session = weak_from_this(), id](Result<KeyRef> key) {
    const auto self = session.lock();
    if (!self) return;
    if (!key) return self->give_up(key.failure());
    self->stop_waiting();
    proto::ServerFrame frame;
    frame.mutable_done();
    self->writer_.send(id, std::move(frame));
    self->adopt(std::move(*key));
  });
}

// A revocation ends the connection, and with it the key's calls and streams.
void FrameSession::adopt(KeyRef key) {
  key_ = std::move(key);
  key_->on_revoked = [session = weak_from_this()] {
    if (const auto self = session.lock(); self && !self->is_revoking_) self->give_up(key_refused());
  };
  if (key_->is_revoked) give_up(key_refused());
}

void FrameSession::hand_over(uint32_t id, ByteView application) {
  Result<Bytes> grant = realm_requests_.grant_realm(full_key() != nullptr ? key_->provider : "", application);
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

// An envelope's sender cannot wait to hear that its checkpoint was refused, so that ends all that follows.
void FrameSession::refuse(uint32_t id, const Failure& failure) {
  if (sealed_) return give_up(failure);
  writer_.send(id, failure_frame(failure));
}

void FrameSession::give_up(const Failure& failure) {
  proto::ServerFrame frame = failure_frame(failure);
  if (sealed_ && sealed_->may_have_run) frame.mutable_failure()->set_may_have_run(true);
  writer_.send(0, std::move(frame));
  state_ = State::kClosed;
  transport_.close();
}

}  // namespace tfaas
