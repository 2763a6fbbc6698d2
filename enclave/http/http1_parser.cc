#include "enclave/http/http1_parser.h"

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

Http1Parser& parser_of(llhttp_t* parser) { return *static_cast<Http1Parser*>(parser->data); }

int to_status(Http1Parser::Next next) {
  constexpr int kSkipBody = 1;
  return next == Http1Parser::Next::kPause ? HPE_PAUSED : next == Http1Parser::Next::kNoBody ? kSkipBody : HPE_OK;
}

}  // namespace

const llhttp_settings_t& Http1Parser::settings() {
  static const llhttp_settings_t settings = [] {
    llhttp_settings_t callbacks{};
    callbacks.on_message_begin = [](llhttp_t* parser) {
      parser_of(parser).is_in_message_ = true;
      return 0;
    };
    callbacks.on_url = callbacks.on_status = [](llhttp_t* parser, const char* at, size_t length) {
      return parser_of(parser).add_to_head(parser_of(parser).start_, {at, length});
    };
    callbacks.on_header_field = [](llhttp_t* parser, const char* at, size_t length) {
      return parser_of(parser).add_to_head(parser_of(parser).name_, to_lower_case({at, length}));
    };
    callbacks.on_header_value = [](llhttp_t* parser, const char* at, size_t length) {
      return parser_of(parser).add_to_head(parser_of(parser).value_, {at, length});
    };
    callbacks.on_header_value_complete = [](llhttp_t* parser) {
      Http1Parser& own = parser_of(parser);
      own.value_.erase(own.value_.find_last_not_of(" \t") + 1);
      own.headers_.reserve(8);
      own.headers_.emplace_back(std::exchange(own.name_, {}), std::exchange(own.value_, {}));
      // For its colon and its line's end, so that a flood of tiny headers reaches the limit as soon as it should.
      own.head_bytes_ += 4;
      return 0;
    };
    callbacks.on_headers_complete = [](llhttp_t* parser) {
      // No other protocol is on offer, so this is an ordinary message, and its body is read as one.
      parser->upgrade = 0;
      Http1Parser& own = parser_of(parser);
      return to_status(own.delegate_.on_head(std::exchange(own.start_, {}), std::exchange(own.headers_, {})));
    };
    callbacks.on_body = [](llhttp_t* parser, const char* at, size_t length) {
      parser_of(parser).delegate_.on_body({at, length});
      return 0;
    };
    callbacks.on_message_complete = [](llhttp_t* parser) {
      // Trailers are dropped, and must not become the next message's headers.
      parser_of(parser).headers_ = HttpHeaders();
      parser_of(parser).is_in_message_ = false;
      parser_of(parser).head_bytes_ = 0;
      return to_status(parser_of(parser).delegate_.on_message_end());
    };
    return callbacks;
  }();
  return settings;
}

Http1Parser::Http1Parser(llhttp_type_t type, Delegate& delegate) : delegate_(delegate) {
  llhttp_init(&parser_, type, &settings());
  parser_.data = this;
}

Result<size_t> Http1Parser::parse(ByteView bytes) {
  // llhttp reports positions as pointers, which an empty view may not have.
  const char* start = bytes.empty() ? "" : bytes.data();
  llhttp_resume(&parser_);
  const llhttp_errno_t status = llhttp_execute(&parser_, start, bytes.size());
  if (status == HPE_OK) return bytes.size();
  if (status == HPE_PAUSED) return static_cast<size_t>(llhttp_get_error_pos(&parser_) - start);
  if (head_bytes_ > kMaxHeaderBytes) return headers_too_large();
  return bad_input(std::string("The message is not valid HTTP/1.1: ") + llhttp_get_error_reason(&parser_) + ".");
}

int Http1Parser::add_to_head(std::string& field, ByteView piece) {
  head_bytes_ += piece.size();
  if (head_bytes_ > kMaxHeaderBytes) return HPE_USER;
  field += piece;
  return HPE_OK;
}

}  // namespace tfaas
