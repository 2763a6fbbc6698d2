#include "enclave/http/http1_session.h"

#include "enclave/http/http_api.h"
#include "enclave/http/routing.h"

namespace tfaas {

Http1Session::~Http1Session() {
  if (call_) call_->abandon();
}

size_t Http1Session::receive(ByteView plaintext) {
  Result<size_t> taken_bytes = parser_.parse(plaintext);
  if (taken_bytes) return *taken_bytes;
  give_up(taken_bytes.failure());
  return plaintext.size();
}

// A body that the function reads as a stream may pause, as the call's own deadline bounds it.
Wait Http1Session::waits_for() const {
  if (!has_call_in_flight()) return parser_.is_in_message() ? Wait::kRequest : Wait::kIdle;
  return is_in_body_ && !is_waiting_ && call_->is_input_due() ? Wait::kRequest : Wait::kNothing;
}

size_t Http1Session::held_bytes() const {
  return parser_.held_bytes() + head_bytes_ + (is_in_body_ ? call_->unread_input_bytes() : 0);
}

// A head that has begun to arrive gets an answer, from which its sender knows that it did not run.
void Http1Session::refuse_requests() {
  is_refusing_ = true;
  if (!has_call_in_flight() && (is_in_body_ || !parser_.is_in_message())) transport_.close();
}

void Http1Session::give_up(const Failure& failure) {
  keeps_alive_ = false;
  if (!is_in_body_ && !has_call_in_flight()) {
    call_ = gateway_.new_call(*this, 0);
    is_head_request_ = false;
  }
  call_->finish(failure);
  call_->abandon();
  transport_.close();
}

// What llhttp lets through, and a proxy in front might read in another way (RFC 9112, 3.2 and 6.1).
Result<> Http1Session::check_head(const HttpHeaders& headers) const {
  if (is_refusing_) return misdirected();
  if (!parser_.is_version_1()) return bad_input("This connection speaks HTTP/1.1. For HTTP/2, offer h2 by ALPN.");
  const size_t hosts = count_headers(headers, "host");
  if (hosts > 1 || (hosts == 0 && !parser_.is_version_1_0())) return bad_input("Send one Host header.");
  const size_t codings = count_headers(headers, "transfer-encoding");
  if (codings == 0) return Ok{};
  if (codings > 1 || parser_.is_version_1_0() ||
      to_lower_case(find_header(headers, "transfer-encoding")) != "chunked") {
    return bad_input("The only Transfer-Encoding is \"chunked\", once, in HTTP/1.1. Send that, or a Content-Length.");
  }
  return Ok{};
}

Http1Parser::Next Http1Session::on_head(std::string target, HttpHeaders headers) {
  RequestHead head{parser_.method(), std::move(target), std::move(headers)};
  keeps_alive_ = parser_.keeps_alive();
  is_head_request_ = head.method == "HEAD";
  is_body_unsent_ = to_lower_case(find_header(head.headers, "expect")) == "100-continue";
  is_in_body_ = true;
  is_waiting_ = true;
  call_ = gateway_.new_call(*this, 0);
  head_bytes_ = memory_bytes(head);
  if (const Result<> checked = check_head(head.headers)) {
    begin_http_call(gateway_, origin_, call_, std::move(head));
  } else {
    give_up(checked.failure());
  }
  return pause_if_waiting();
}

void Http1Session::on_admitted(Call&) {
  stop_waiting();
  gateway_.submit(call_);
}

// A finished call drops the rest of its body, so that the connection can serve the next one.
void Http1Session::on_body(ByteView bytes) {
  is_body_unsent_ = false;
  call_->add_input(bytes);
  if (call_->is_input_full()) transport_.pause();
}

Http1Parser::Next Http1Session::on_message_end() {
  is_in_body_ = false;
  is_body_unsent_ = false;
  call_->end_input();
  is_waiting_ = call_->is_awaited() || !keeps_alive_;
  return pause_if_waiting();
}

void Http1Session::on_input_wanted(Call& call, size_t) {
  if (std::exchange(is_body_unsent_, false) && !call.is_streaming()) transport_.send("HTTP/1.1 100 Continue\r\n\r\n");
  if (!is_waiting_) transport_.resume();
}

void Http1Session::on_stream_start(Call& call) {
  // An old client knows no chunks, so only the connection's end can end the body.
  keeps_alive_ = keeps_alive_ && !parser_.is_version_1_0();
  ResponseHead head = head_of_stream(call, origin_);
  if (!parser_.is_version_1_0()) head.headers.emplace_back("transfer-encoding", "chunked");
  // A streaming reply may need the body that the client is holding back.
  if (std::exchange(is_body_unsent_, false)) transport_.send("HTTP/1.1 100 Continue\r\n\r\n");
  send_head(std::move(head));
}

void Http1Session::on_chunk(Call& call, Value chunk) {
  // An empty chunk would end the body.
  if (!chunk.bytes.empty())
    transport_.send(parser_.is_version_1_0() ? std::move(chunk.bytes) : to_http_chunk(chunk.bytes));
  if (transport_.has_room()) call.make_room();
}

void Http1Session::on_room() {
  if (call_) call_->make_room();
}

void Http1Session::on_result(Call& call, Result<Value> result) {
  if (!call.is_streaming()) {
    const bool is_too_large = !result && result.failure().code == proto::ERROR_CODE_TOO_LARGE;
    keeps_alive_ = keeps_alive_ && !is_body_unsent_ && !is_too_large && !origin_.is_stale;
    HttpResponse response = whole_response(call, origin_, std::move(result), is_head_request_);
    send_head(std::move(response.head));
    transport_.send(std::move(response.body));
  } else if (!result) {
    // The missing last chunk tells the client that the body is not whole.
    keeps_alive_ = false;
  } else if (!parser_.is_version_1_0()) {
    transport_.send(to_http_chunk(""));
  }
  if (keeps_alive_ && !is_refusing_) return stop_waiting();
  is_waiting_ = true;
  transport_.close();
}

void Http1Session::send_head(ResponseHead head) {
  // After a 421, a new connection may lead to the right node.
  keeps_alive_ = keeps_alive_ && !is_going_away_ && head.status != 421;
  if (!keeps_alive_ || parser_.is_version_1_0())
    head.headers.emplace_back("connection", keeps_alive_ ? "keep-alive" : "close");
  std::string text;
  text.reserve(512);
  // The reason phrase is optional, and means nothing to a client.
  text.append("HTTP/1.1 ").append(std::to_string(head.status)).append(head.status == 200 ? " OK\r\n" : " \r\n");
  append_header_fields(text, head.headers);
  transport_.send(std::move(text));
}

Http1Parser::Next Http1Session::pause_if_waiting() {
  if (!is_waiting_) return Http1Parser::Next::kContinue;
  transport_.pause();
  return Http1Parser::Next::kPause;
}

void Http1Session::stop_waiting() {
  is_waiting_ = false;
  transport_.resume();
}

}  // namespace tfaas
