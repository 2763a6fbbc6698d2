#include "enclave/scheduler/call.h"

#include <utf8_validity.h>

#include <algorithm>

#include "enclave/accounting/receipt.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {

using engine::Effect;
using engine::EffectKind;
using engine::Event;
using engine::EventKind;

namespace {

// The request id, and then whatever enclave/api/serve/caller.ts needs. Nothing there reads it unless the function asks.
std::string opening_line(const std::string& request_id, const Caller& caller) {
  if (caller.kind == Caller::Kind::kAnonymous) return request_id;
  std::string line;
  line.reserve(request_id.size() + caller.id.size() + caller.label.size() + caller.claims.size() + 2);
  line.append(request_id).push_back(static_cast<char>('0' + static_cast<int>(caller.kind)));
  if (caller.kind == Caller::Kind::kFunction) return line + caller.id + "\t\t" + to_hex(caller.hash);
  if (caller.kind != Caller::Kind::kJwt) return std::move(line.append(caller.id).append("\t").append(caller.label));
  // In JSON, a newline can only be white space.
  std::ranges::replace(line.append(caller.claims), '\n', ' ');
  return line;
}

}  // namespace

void Call::admit(FunctionRef admitted, Caller admitted_as) {
  function = std::move(admitted);
  caller = std::move(admitted_as);
  if (responder_ != nullptr) responder_->on_admitted(*this);
}

void Call::finish(Result<Value> result) {
  drop_input();
  if (result && responder_ != nullptr) count_output(result->bytes.size());
  bill.close();
  if (witness) witness->on_result(result ? nullptr : &result.failure());
  if (!result) {
    // threw() has logged more than this says, and a rejection is the function's own answer.
    const Failure& failure = result.failure();
    const bool is_known =
        failure.code == proto::ERROR_CODE_FUNCTION_ERROR || failure.code == proto::ERROR_CODE_REJECTED;
    const bool waited_in_vain = failure.code == proto::ERROR_CODE_TIMEOUT && is_awaited();
    if (!is_known && (failure.may_have_run || waited_in_vain)) log_failure(failure.code, failure.message);
  }
  if (receipt && responder_ != nullptr) receipt->close(this, result ? nullptr : &result.failure());
  if (Responder* waiting = std::exchange(responder_, nullptr)) waiting->on_result(*this, std::move(result));
}

Failure Call::threw(const std::string& message, const std::string& stack) {
  log_failure(proto::ERROR_CODE_FUNCTION_ERROR, message, stack);
  return function_threw(*this, message, stack);
}

void Call::log_failure(proto::ErrorCode code, const std::string& message, const std::string& stack) const {
  if (logs == nullptr) return;
  proto::LogEntry entry;
  entry.set_level(proto::LOG_LEVEL_ERROR);
  entry.set_request_id(request_id);
  entry.set_code(std::string_view(proto::ErrorCode_Name(code)).substr(std::size("ERROR_CODE")));
  entry.set_message(message);
  entry.set_stack(stack);
  logs->add(*function, std::move(entry));
}

void Call::detach() {
  Exchange::detach();
  if (witness) witness->on_end();
}

void Call::abandon() {
  responder_ = nullptr;
  if (!has_result_) abort("The caller has gone");
}

void Call::stop(const Failure& failure) {
  finish(failure);
  abandon();
}

void Call::cut_short() {
  is_cut_short_ = true;
  stir();
}

// What passes between two functions never meets the network.
void Call::on_input_added(size_t size_bytes) {
  if (depth == 0) bill.count_traffic(size_bytes, 0);
}

void Call::count_output(size_t size_bytes) {
  if (depth == 0) bill.count_traffic(0, size_bytes);
}

std::optional<Failure> Call::check_input() const {
  if (input != Input::kJson || utf8_range::IsStructurallyValid(buffered_input())) return std::nullopt;
  return bad_input("The input is not UTF-8. Send JSON as UTF-8, or send it as bytes.");
}

void Call::note_state(const std::shared_ptr<state::State>& state) {
  if (std::ranges::find(states, state) == states.end()) states.push_back(state);
}

Event Call::start() {
  std::string opening = opening_line(request_id, caller);
  if (input == Input::kValues) return {.kind = EventKind::kCall, .id = id(), .text = std::move(opening)};
  Event event = with_whole_input({.kind = request ? EventKind::kRequest : EventKind::kCall});
  if (!request) {
    event.text = std::move(opening);
    event.data_is_text |= input == Input::kJson;
    return event;
  }
  event.text = to_lines({opening, request->method, request->target}, request->headers);
  // Most bodies are read as text, which this spares a buffer and a copy.
  event.data_is_text |= to_lower_case(find_header(request->headers, "content-type")).starts_with("application/json") &&
                        utf8_range::IsStructurallyValid(event.data);
  return event;
}

void Call::apply(Effect& effect) {
  switch (effect.kind) {
    case EffectKind::kLinger:
    case EffectKind::kForget:
      lingers_ = effect.kind == EffectKind::kLinger;
      return;
    case EffectKind::kTag:
      return bill.set_tag(std::move(effect.data));
    case EffectKind::kStartStream:
      return start_stream(effect);
    case EffectKind::kEnd:
    case EffectKind::kThrow:
    case EffectKind::kRefuse:
      has_result_ = true;
      return finish(result_of(effect));
    default:
      return Exchange::apply(effect);
  }
}

void Call::on_input_wanted(size_t taken_bytes) {
  if (responder_ != nullptr) responder_->on_input_wanted(*this, taken_bytes);
}

void Call::on_input_too_large() { stop(input_too_large()); }

void Call::on_no_room() { stop(overloaded(id() != 0)); }

void Call::start_stream(const Effect& effect) {
  if (responder_ == nullptr || is_streaming_) return;
  if (const Result<> head = read_response_head(effect); !head) return stop(head.failure());
  // A client would take the chunks for the start of the next response.
  if (request && (request->method == "HEAD" || !allows_body(response.status))) {
    return stop(threw("This response cannot have a body"));
  }
  is_streaming_ = true;
  responder_->on_stream_start(*this);
}

void Call::write(Effect& chunk) {
  if (responder_ == nullptr || !is_streaming_) return;
  if (chunk.is_too_large) return stop(output_too_large());
  count_output(chunk.data.size());
  responder_->on_chunk(*this, {std::move(chunk.data), chunk.data_is_text});
}

Result<Value> Call::result_of(Effect& effect) {
  if (effect.kind == EffectKind::kThrow) {
    const bool has_stack = effect.data_is_text && effect.data.size() <= kMaxHeaderBytes;
    if (effect.number == 1 && !is_awaited()) return function_threw(*this, effect.text, "");
    return threw(effect.text, has_stack ? effect.data : "");
  }
  if (effect.kind == EffectKind::kRefuse) {
    for (const proto::ErrorCode code : {proto::ERROR_CODE_TOO_LARGE, proto::ERROR_CODE_NOT_FOUND,
                                        proto::ERROR_CODE_INTEGRITY, proto::ERROR_CODE_UNAVAILABLE}) {
      if (effect.number == static_cast<double>(code)) return Failure{code, effect.text, !effect.data.empty()};
    }
    if (effect.number == double{proto::ERROR_CODE_REJECTED})
      return Failure{proto::ERROR_CODE_REJECTED, effect.text, true};
    return bad_input(effect.text);
  }
  if (is_streaming_) return Value{};
  if (const Result<> head = read_response_head(effect); !head) return head.failure();
  return Value{std::move(effect.data), effect.data_is_text};
}

Result<> Call::read_response_head(const Effect& effect) {
  if (effect.is_too_large) return output_too_large();
  if (!request) return Ok{};
  // What a plain handler returns.
  if (effect.number == 0) {
    response = {200, {{"content-type", effect.data_is_text ? "application/json" : "application/octet-stream"}}};
    return Ok{};
  }
  std::optional<HttpHeaders> headers = parse_header_lines(effect.text);
  const bool has_final_status = effect.number >= 200 && effect.number <= 599;
  if (!headers || !has_final_status) return threw("The response's status or headers are not valid HTTP");
  remove_connection_headers(*headers);
  response = {static_cast<int>(effect.number), std::move(*headers)};
  return Ok{};
}

}  // namespace tfaas
