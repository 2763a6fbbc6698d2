#include "enclave/channel/http1_session.h"

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

// Charged for each piece of a head, so that a flood of empty headers reaches the limit too.
constexpr size_t kFieldOverheadBytes = 2;

Http1Session& session_of(llhttp_t* parser) { return *static_cast<Http1Session*>(parser->data); }

std::string serialize_head(const HttpResponse& response, std::string_view connection) {
  std::string head;
  head.reserve(512);
  // The reason phrase is optional, and no client reads it.
  head.append("HTTP/1.1 ").append(std::to_string(response.status)).append(response.status == 200 ? " OK\r\n" : " \r\n");
  for (const auto& [name, value] : response.headers) head.append(name).append(": ").append(value).append("\r\n");
  if (!connection.empty()) head.append("connection: ").append(connection).append("\r\n");
  head.append("content-length: ").append(std::to_string(response.body.size())).append("\r\n\r\n");
  return head;
}

}  // namespace

const llhttp_settings_t& Http1Session::settings() {
  static const llhttp_settings_t settings = [] {
    llhttp_settings_t callbacks{};
    callbacks.on_url = [](llhttp_t* parser, const char* at, size_t length) {
      return session_of(parser).add_to_head(session_of(parser).request_.target, {at, length});
    };
    callbacks.on_header_field = [](llhttp_t* parser, const char* at, size_t length) {
      return session_of(parser).add_to_head(session_of(parser).header_name_, to_lower_case({at, length}));
    };
    callbacks.on_header_value = [](llhttp_t* parser, const char* at, size_t length) {
      return session_of(parser).add_to_head(session_of(parser).header_value_, {at, length});
    };
    callbacks.on_header_value_complete = [](llhttp_t* parser) {
      Http1Session& self = session_of(parser);
      self.header_value_.erase(self.header_value_.find_last_not_of(" \t") + 1);
      self.request_.headers.emplace_back(std::exchange(self.header_name_, {}), std::exchange(self.header_value_, {}));
      return 0;
    };
    callbacks.on_headers_complete = [](llhttp_t* parser) { return session_of(parser).on_head_complete(); };
    callbacks.on_body = [](llhttp_t* parser, const char* at, size_t length) {
      Gateway::append_input(*session_of(parser).call_, {at, length});
      return 0;
    };
    callbacks.on_message_complete = [](llhttp_t* parser) { return session_of(parser).on_message_complete(); };
    callbacks.on_reset = [](llhttp_t* parser) {
      Http1Session& self = session_of(parser);
      self.request_.method.clear();
      self.request_.target.clear();
      self.request_.headers.clear();
      self.head_bytes_ = 0;
      self.call_.reset();
      return 0;
    };
    return callbacks;
  }();
  return settings;
}

Http1Session::Http1Session(Transport& transport, Gateway& gateway) : transport_(transport), gateway_(gateway) {
  llhttp_init(&parser_, HTTP_REQUEST, &settings());
  parser_.data = this;
}

Http1Session::~Http1Session() {
  if (call_) call_->responder = nullptr;
}

size_t Http1Session::receive(ByteView plaintext) {
  // llhttp reports positions as pointers, which an empty view may not have.
  const char* start = plaintext.empty() ? "" : plaintext.data();
  llhttp_resume(&parser_);
  const llhttp_errno_t status = llhttp_execute(&parser_, start, plaintext.size());
  if (status == HPE_PAUSED) return static_cast<size_t>(llhttp_get_error_pos(&parser_) - start);
  if (head_bytes_ > kMaxHeaderBytes) {
    refuse_stream(too_large("A request's headers are at most 64 KiB. Put the data in its body."));
  } else if (status != HPE_OK) {
    refuse_stream(bad_input(std::string("The request is not valid HTTP/1.1: ") + llhttp_get_error_reason(&parser_) + "."));
  }
  return plaintext.size();
}

int Http1Session::add_to_head(std::string& field, ByteView piece) {
  head_bytes_ += piece.size() + kFieldOverheadBytes;
  if (head_bytes_ > kMaxHeaderBytes) return HPE_USER;
  field += piece;
  return HPE_OK;
}

int Http1Session::on_head_complete() {
  // No other protocol is on offer, so this is an ordinary request, and its body is read as one.
  parser_.upgrade = 0;
  request_.method = llhttp_method_name(static_cast<llhttp_method_t>(parser_.method));
  request_.declared_body_bytes = parser_.content_length;
  keeps_alive_ = llhttp_should_keep_alive(&parser_) != 0;
  is_body_unsent_ = to_lower_case(request_.header("expect")) == "100-continue";

  call_ = gateway_.new_call(*this, 0);
  is_waiting_ = true;
  Result<CallRequest> request = to_call_request(request_);
  if (request) {
    gateway_.admit(call_, std::move(*request));
  } else {
    call_->finish(request.failure());
  }
  return pause_if_waiting();
}

void Http1Session::on_admitted(Call& call) {
  if (const Result<> fits = check_fits_function(request_); !fits) return call.finish(fits.failure());
  if (std::exchange(is_body_unsent_, false)) transport_.send("HTTP/1.1 100 Continue\r\n\r\n");
  stop_waiting();
}

int Http1Session::on_message_complete() {
  is_waiting_ = call_->responder != nullptr;
  gateway_.submit(call_);
  return pause_if_waiting();
}

// A refused request's body is read and dropped, so that the connection can serve the next one.
void Http1Session::on_result(Call& call, Result<Value> result) {
  const bool is_too_large = !result && result.failure().code == proto::ERROR_CODE_TOO_LARGE;
  keeps_alive_ = keeps_alive_ && !is_body_unsent_ && !is_too_large;
  HttpResponse response = to_http_response(call.request_id, std::move(result));
  const bool is_old_client = parser_.http_minor == 0;
  transport_.send(serialize_head(response, keeps_alive_ ? (is_old_client ? "keep-alive" : "") : "close"));
  if (request_.method != "HEAD") transport_.send(std::move(response.body));
  if (keeps_alive_) return stop_waiting();
  is_waiting_ = true;
  transport_.close();
}

int Http1Session::pause_if_waiting() {
  if (!is_waiting_) return HPE_OK;
  transport_.pause();
  return HPE_PAUSED;
}

void Http1Session::stop_waiting() {
  is_waiting_ = false;
  transport_.resume();
}

// For input after which no next request can be found.
void Http1Session::refuse_stream(const Failure& failure) {
  keeps_alive_ = false;
  if (!call_) call_ = gateway_.new_call(*this, 0);
  call_->finish(failure);
  transport_.close();
}

}  // namespace tfaas
