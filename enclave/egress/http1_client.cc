#include "enclave/egress/http1_client.h"

namespace tfaas {

void Http1Client::send(RequestHead head, Bytes body, bool body_streams, Listener& listener) {
  listener_ = &listener;
  ++request_count_;
  is_head_request_ = head.method == "HEAD";
  is_body_open_ = body_streams;
  has_reply_begun_ = false;

  // The framing is ours alone, so that a function cannot hide a second request in its first.
  remove_connection_headers(head.headers);
  unsent_body_bytes_ = body_streams ? parse_length(find_header(head.headers, "content-length")) : std::nullopt;
  remove_headers(head.headers, {"content-length"});
  if (unsent_body_bytes_) {
    head.headers.emplace_back("content-length", std::to_string(*unsent_body_bytes_));
  } else if (body_streams) {
    head.headers.emplace_back("transfer-encoding", "chunked");
  } else if (!body.empty() || head.method == "POST" || head.method == "PUT" || head.method == "PATCH") {
    head.headers.emplace_back("content-length", std::to_string(body.size()));
  }
  std::string text = head.method + " " + head.target + " HTTP/1.1\r\n";
  append_header_fields(text, head.headers);
  transmit(std::move(text));
  if (!body_streams) transmit(std::move(body));
}

void Http1Client::send_chunk(ByteView bytes) {
  if (!is_body_open_) return;
  if (unsent_body_bytes_) {
    if (bytes.size() > *unsent_body_bytes_) return refuse_body();
    *unsent_body_bytes_ -= bytes.size();
    transmit(Bytes(bytes));
  } else if (!bytes.empty()) {
    transmit(to_http_chunk(bytes));
  }
  if (transport_.has_room()) on_room();
}

void Http1Client::end_body() {
  if (!std::exchange(is_body_open_, false)) return;
  if (!unsent_body_bytes_) return transmit(to_http_chunk(""));
  if (*unsent_body_bytes_ > 0) refuse_body();
}

void Http1Client::transmit(Bytes bytes) {
  if (listener_ != nullptr) listener_->on_traffic(0, bytes.size());
  transport_.send(std::move(bytes));
}

void Http1Client::refuse_body() {
  fail("its body is not as long as its Content-Length says");
  close();
}

void Http1Client::close() {
  listener_ = nullptr;
  is_closed_ = true;
  transport_.close();
}

size_t Http1Client::receive(ByteView plaintext) {
  if (plaintext.empty()) return 0;
  has_reply_begun_ = true;
  if (listener_ != nullptr) listener_->on_traffic(plaintext.size(), 0);
  // Bytes that no request asked for would pass for the next one's reply.
  Result<size_t> taken_bytes = listener_ != nullptr ? parser_.parse(plaintext) : size_t{0};
  if (!taken_bytes) fail(taken_bytes.failure().message);
  if (!taken_bytes || *taken_bytes < plaintext.size()) close();
  return plaintext.size();
}

void Http1Client::on_room() {
  if (listener_ != nullptr) listener_->on_request_room();
}

void Http1Client::on_end(const std::string& reason) {
  is_closed_ = true;
  // Otherwise the host could cut short a body that has no stated length.
  if (reason.empty() && has_reply_begun_) parser_.finish();
  fail(reason.empty() ? "the connection ended before the reply did" : reason);
}

Http1Parser::Next Http1Client::on_head(std::string reason, HttpHeaders headers) {
  if (listener_ != nullptr && !is_interim()) listener_->on_response(reason, {parser_.status(), std::move(headers)});
  return is_head_request_ || is_interim() ? Http1Parser::Next::kNoBody : Http1Parser::Next::kContinue;
}

void Http1Client::on_body(ByteView bytes) {
  if (listener_ != nullptr && !listener_->on_response_body(bytes)) transport_.pause();
}

Http1Parser::Next Http1Client::on_message_end() {
  if (is_interim()) return Http1Parser::Next::kContinue;
  transport_.resume();
  const bool is_reusable = parser_.keeps_alive() && !is_body_open_ && !is_closed_;
  if (Listener* listener = std::exchange(listener_, nullptr)) listener->on_response_end(is_reusable);
  if (!is_reusable) close();
  return Http1Parser::Next::kPause;
}

void Http1Client::fail(const std::string& reason) {
  // A server may close an idle connection just as a request is on its way.
  const bool was_stale = request_count_ > 1 && !has_reply_begun_;
  if (Listener* listener = std::exchange(listener_, nullptr)) listener->on_failure(reason, was_stale);
}

}  // namespace tfaas
