#include "enclave/channel/frame_session.h"

#include "enclave/channel/management.h"
#include "enclave/identity/provider.h"

namespace tfaas {
namespace {

constexpr size_t kNonceBytes = 32;

proto::ServerFrame failure_frame(const Failure& failure) {
  proto::ServerFrame frame;
  proto::Failure& body = *frame.mutable_failure();
  body.set_code(failure.code);
  body.set_message(failure.message);
  body.set_may_have_run(failure.may_have_run);
  body.set_stack(failure.stack);
  return frame;
}

}  // namespace

FrameSession::FrameSession(Transport& transport, Bytes exporter, const Attester& attester, Registry& registry,
                           Gateway& gateway)
    : transport_(transport), exporter_(std::move(exporter)), attester_(attester), registry_(registry), gateway_(gateway) {}

FrameSession::~FrameSession() {
  for (const auto& [id, call] : calls_) call->responder = nullptr;
}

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
  if (header.has_cancel()) return cancel(id);
  if (id == 0 || calls_.contains(id)) return fail_connection(bad_input("A request's id is 0, or already in flight."));
  if (header.has_attest()) return attest(id, header.attest());
  if (header.has_authenticate()) return authenticate(id, header.authenticate());
  if (header.has_call()) return begin_call(id, header.call(), payload_bytes);

  const Result<> admitted = admit_management(registry_, provider_, header, payload_bytes);
  if (!admitted) return reply(id, failure_frame(admitted.failure()));
  management_payload_.emplace();
}

void FrameSession::on_payload(ByteView piece) {
  if (incoming_call_) Gateway::append_input(*incoming_call_, piece);
  if (management_payload_) *management_payload_ += piece;
}

void FrameSession::on_frame_end(const proto::ClientFrame& header) {
  if (incoming_call_) return gateway_.submit(std::exchange(incoming_call_, nullptr));
  if (!management_payload_) return;
  // One at a time, so that a connection cannot pile up work, and a call sent after a deploy meets the new code.
  wait();
  manage(&registry_, provider_, header, std::exchange(management_payload_, std::nullopt).value())
      .then([session = weak_from_this(), id = header.id()](Result<ManagementReply> result) {
        const auto self = session.lock();
        if (!self) return;
        self->stop_waiting();
        if (!result) return self->reply(id, failure_frame(result.failure()));
        self->reply(id, std::move(result->header), std::move(result->payload));
      });
}

void FrameSession::attest(uint32_t id, const proto::Attest& request) {
  if (request.nonce().size() != kNonceBytes) return fail_connection(bad_input("A nonce is 32 bytes."));
  state_ = State::kReading;
  proto::ServerFrame frame;
  *frame.mutable_evidence() = attester_.evidence_for(request.nonce(), exporter_);
  reply(id, std::move(frame));
}

void FrameSession::authenticate(uint32_t id, const proto::Authenticate& proof) {
  if (!provider_.empty()) return fail_connection(bad_input("A connection proves one key, once."));
  const std::optional<std::string> provider = tfaas::authenticate(proof, attester_.realm(), exporter_);
  if (!provider) return fail_connection(unauthorized("The key's proof is not for this connection. Check the key."));
  provider_ = *provider;
  proto::ServerFrame frame;
  frame.mutable_done();
  reply(id, std::move(frame));
}

void FrameSession::begin_call(uint32_t id, const proto::Call& request, size_t payload_bytes) {
  incoming_call_ = calls_[id] = gateway_.new_call(*this, id);
  wait();
  gateway_.admit(incoming_call_, {.provider = provider_,
                                  .function_id = request.function_id(),
                                  .hash = request.hash(),
                                  .input_is_json = request.encoding() == proto::ENCODING_JSON,
                                  .declared_input_bytes = payload_bytes});
}

void FrameSession::cancel(uint32_t id) {
  if (const auto call = calls_.extract(id)) call.mapped()->responder = nullptr;
}

void FrameSession::on_admitted(Call&) { stop_waiting(); }

void FrameSession::on_result(Call& call, Result<Value> result) {
  if (&call == incoming_call_.get()) stop_waiting();
  proto::ServerFrame frame;
  if (result) {
    frame.mutable_output()->set_encoding(result->is_json ? proto::ENCODING_JSON : proto::ENCODING_BYTES);
    frame.mutable_output()->set_request_id(call.request_id);
  } else {
    frame = failure_frame(result.failure());
    frame.mutable_failure()->set_request_id(call.request_id);
    if (!result.failure().stack.empty()) frame.mutable_failure()->set_hash(call.function->hash);
  }
  reply(call.stream, std::move(frame), result ? std::move(result->bytes) : Bytes());
  calls_.erase(uint32_t{call.stream});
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

void FrameSession::reply(uint32_t id, proto::ServerFrame header, Bytes payload) {
  header.set_id(id);
  transport_.send(frame_start(header, payload.size()));
  transport_.send(std::move(payload));
}

void FrameSession::fail_connection(const Failure& failure) {
  reply(0, failure_frame(failure));
  state_ = State::kClosed;
  transport_.close();
}

}  // namespace tfaas
