#include "enclave/channel/frame_calls.h"

#include <algorithm>

#include "enclave/accounting/notary.h"
#include "enclave/accounting/receipt.h"

namespace tfaas {
namespace {

// So that a flood of tiny chunks meets back-pressure too.
constexpr size_t kChunkOverhead = 64;
constexpr size_t kMaxInputChunkBytes = 64 * kKiB;
constexpr size_t kMaxCallsInFlight = 16384;

proto::Encoding encoding_of(const Value& value) { return value.is_json ? proto::ENCODING_JSON : proto::ENCODING_BYTES; }

RequestHead from_proto(const proto::HttpRequestHead& message) {
  RequestHead head{message.method(), message.target()};
  for (const proto::HttpHeader& header : message.headers()) head.headers.emplace_back(header.name(), header.value());
  return head;
}

void to_proto(const ResponseHead& head, proto::HttpResponseHead& message) {
  message.set_status(static_cast<uint32_t>(head.status));
  for (const auto& [name, value] : head.headers) {
    proto::HttpHeader& header = *message.add_headers();
    header.set_name(name);
    header.set_value(value);
  }
}

Result<> check_scheduled(const ProviderKey* owner, const proto::Call& request) {
  if (owner == nullptr || !request.token().empty() || !is_owner(owner->provider, request.function_id()))
    return unauthorized("Only its owner can run a function's `scheduled` handler. Use a full key, and no token.");
  // A receipt would pass for that of an ordinary call.
  if (request.has_http() || request.input_streams() || !request.receipt_nonce().empty())
    return bad_input("A scheduled run takes one JSON value, and has no receipt.");
  return Ok{};
}

}  // namespace

FrameCalls::FrameCalls(FrameWriter& writer, Gateway& gateway, std::function<void()> on_decided)
    : writer_(writer), gateway_(gateway), on_decided_(std::move(on_decided)) {}

FrameCalls::~FrameCalls() {
  for (const auto& [id, entry] : calls_) entry.call->abandon();
}

// A whole input that waits for its function is the scheduler's to count.
size_t FrameCalls::held_bytes() const {
  size_t bytes = head_bytes_ + (incoming_ && submits_ ? incoming_->unread_input_bytes() : 0);
  for (const uint32_t id : streaming_inputs_) bytes += calls_.at(id).call->unread_input_bytes();
  return bytes;
}

void FrameCalls::begin(uint32_t id, const ProviderKey* owner, const proto::Call& request, size_t payload_bytes) {
  incoming_ = gateway_.new_call(*this, id, request_id);
  Entry& entry = calls_[id] = {incoming_};
  if (request.input_streams()) streaming_inputs_.insert(id);
  ends_input_ = !request.input_streams();
  submits_ = true;
  if (calls_.size() > kMaxCallsInFlight) {
    return incoming_->finish(
        Failure{proto::ERROR_CODE_OVERLOADED,
                "One connection has at most 16,384 calls in flight. This one did not run: retry it."});
  }
  if (request.input_streams() && payload_bytes > 0)
    return incoming_->finish(bad_input("A streamed call has no payload."));
  if (request.has_http()) {
    incoming_->request = from_proto(request.http());
    entry.head_bytes = memory_bytes(*incoming_->request);
    head_bytes_ += entry.head_bytes;
  } else if (request.input_streams()) {
    incoming_->input = Call::Input::kValues;
  } else if (request.encoding() == proto::ENCODING_JSON) {
    incoming_->input = Call::Input::kJson;
  }
  if (!request.receipt_nonce().empty() && gateway_.notary != nullptr) {
    const Result<> opened = gateway_.notary->open(*incoming_, request.receipt_nonce(), Notary::Delivery::kWithResult);
    if (!opened) return incoming_->finish(opened.failure());
  }
  std::optional<Caller> caller;
  if (request.is_scheduled()) {
    if (const Result<> allowed = check_scheduled(owner, request); !allowed) return incoming_->finish(allowed.failure());
    caller = Caller{.kind = Caller::Kind::kCron, .id = owner->provider, .label = owner->label};
  }
  incoming_->is_steered = request.is_steered();
  gateway_.admit(incoming_, {.provider = owner != nullptr ? owner->provider : "",
                             .function_id = request.function_id(),
                             .hash = request.hash(),
                             .declared_input_bytes = payload_bytes,
                             .bearer = request.token(),
                             .caller = std::move(caller),
                             .key_label = owner != nullptr ? owner->label : ""});
}

bool FrameCalls::begin_chunk(uint32_t id, bool is_last, size_t payload_bytes) {
  const auto found = calls_.find(id);
  if (found == calls_.end()) return payload_bytes <= kMaxInputChunkBytes;
  Entry& entry = found->second;
  if (!streaming_inputs_.contains(id) || payload_bytes > kMaxInputChunkBytes || entry.input_cost >= kStreamWindowBytes)
    return false;
  entry.input_cost += payload_bytes + kChunkOverhead;
  if (is_last) streaming_inputs_.erase(id);
  incoming_ = entry.call;
  ends_input_ = is_last;
  submits_ = false;
  return true;
}

void FrameCalls::on_payload(ByteView piece) {
  if (incoming_) incoming_->add_input(piece);
}

void FrameCalls::on_frame_end() {
  const CallRef call = std::exchange(incoming_, nullptr);
  if (!call) return;
  if (ends_input_) call->end_input();
  if (submits_) return gateway_.submit(call);
  if (call->is_awaited() && call->takes_all_input()) on_input_wanted(*call, 0);
}

void FrameCalls::add_credit(uint32_t id, size_t cost) {
  const auto found = calls_.find(id);
  if (found == calls_.end()) return;
  Entry& entry = found->second;
  entry.output_cost -= std::min(cost, entry.output_cost);
  if (entry.output_cost < kStreamWindowBytes) entry.call->make_room();
}

void FrameCalls::cancel(uint32_t id) {
  if (const CallRef call = remove(id)) call->abandon();
}

bool FrameCalls::lacks_input_credit(uint32_t id) const {
  return streaming_inputs_.contains(id) && calls_.at(id).input_cost >= kStreamWindowBytes;
}

CallRef FrameCalls::remove(uint32_t id) {
  const auto entry = calls_.extract(id);
  if (!entry) return nullptr;
  streaming_inputs_.erase(id);
  head_bytes_ -= entry.mapped().head_bytes;
  return std::move(entry.mapped().call);
}

void FrameCalls::on_admitted(Call&) { on_decided_(); }

// The function takes all that is buffered each time, so all of its cost can go back.
void FrameCalls::on_input_wanted(Call& call, size_t taken_bytes) {
  Entry& entry = calls_.at(call.stream);
  if ((taken_bytes == 0 && !call.takes_all_input()) || entry.input_cost < kStreamWindowBytes / 4) return;
  proto::ServerFrame frame;
  frame.mutable_credit()->set_cost(static_cast<uint32_t>(std::exchange(entry.input_cost, 0)));
  writer_.send(call.stream, std::move(frame));
}

void FrameCalls::on_stream_start(Call& call) {
  proto::ServerFrame frame;
  frame.mutable_stream_start()->set_request_id(call.request_id);
  if (call.request) to_proto(call.response, *frame.mutable_stream_start()->mutable_http());
  writer_.tell_of(call.states, frame);
  writer_.send(call.stream, std::move(frame));
}

void FrameCalls::on_chunk(Call& call, Value chunk) {
  calls_.at(call.stream).output_cost += chunk.bytes.size() + kChunkOverhead;
  proto::ServerFrame frame;
  frame.mutable_chunk()->set_encoding(encoding_of(chunk));
  writer_.tell_of(call.states, frame);
  writer_.send(call.stream, std::move(frame), std::move(chunk.bytes));
  add_credit(call.stream, 0);
}

void FrameCalls::on_result(Call& call, Result<Value> result) {
  if (&call == incoming_.get()) on_decided_();
  proto::ServerFrame frame;
  if (result) {
    frame.mutable_output()->set_encoding(encoding_of(*result));
    frame.mutable_output()->set_request_id(call.request_id);
    if (call.receipt) frame.mutable_output()->set_receipt(std::move(call.receipt->json));
    if (call.request && !call.is_streaming()) to_proto(call.response, *frame.mutable_output()->mutable_http());
  } else {
    frame = failure_frame(result.failure());
    frame.mutable_failure()->set_request_id(call.request_id);
    if (call.receipt) frame.mutable_failure()->set_receipt(std::move(call.receipt->json));
    if (!result.failure().stack.empty()) frame.mutable_failure()->set_hash(call.function->hash);
  }
  writer_.tell_of(call.states, frame);
  writer_.send(call.stream, std::move(frame), result ? std::move(result->bytes) : Bytes());
  remove(call.stream);
}

}  // namespace tfaas
