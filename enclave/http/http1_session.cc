#include "enclave/http/http1_session.h"

#include "enclave/http/http_api.h"

namespace tfaas {

Http1Session::~Http1Session() {
  if (call_) call_->abandon();
}

size_t Http1Session::receive(ByteView plaintext) {
  Result<size_t> taken_bytes = parser_.parse(plaintext);
  if (taken_bytes) return *taken_bytes;
  // No next request can be found after this.
  keeps_alive_ = false;
  if (!is_in_body_) {
    call_ = gateway_.new_call(*this, 0);
    is_head_request_ = false;
  }
  call_->finish(taken_bytes.failure());
  call_->abandon();
  transport_.close();
  return plaintext.size();
}

Http1Parser::Next Http1Session::on_head(std::string target, HttpHeaders headers) {
  RequestHead head{parser_.method(), std::move(target), std::move(headers)};
  keeps_alive_ = parser_.keeps_alive();
  is_head_request_ = head.method == "HEAD";
  is_body_unsent_ = to_lower_case(find_header(head.headers, "expect")) == "100-continue";
  is_in_body_ = true;
  is_waiting_ = true;
  call_ = gateway_.new_call(*this, 0);
  begin_http_call(gateway_, call_, std::move(head));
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
  ResponseHead head = head_of_stream(call);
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
    keeps_alive_ = keeps_alive_ && !is_body_unsent_ && !is_too_large;
    HttpResponse response = whole_response(call, std::move(result), is_head_request_);
    send_head(std::move(response.head));
    transport_.send(std::move(response.body));
  } else if (!result) {
    // The missing last chunk tells the client that the body is not whole.
    keeps_alive_ = false;
  } else if (!parser_.is_version_1_0()) {
    transport_.send(to_http_chunk(""));
  }
  if (keeps_alive_) return stop_waiting();
  is_waiting_ = true;
  transport_.close();
}

void Http1Session::send_head(ResponseHead head) {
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
