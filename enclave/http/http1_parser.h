// llhttp in its strict mode, with heads put together and bounded.
#pragma once

#include <llhttp.h>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"
#include "enclave/http/message.h"

namespace tfaas {

inline Failure headers_too_large() { return too_large("Headers are at most 64 KiB. Put the data in the body."); }

class Http1Parser {
 public:
  enum class Next : uint8_t { kContinue, kPause, kNoBody };

  class Delegate {
   public:
    virtual ~Delegate() = default;
    // `start` is a request's target, or a response's reason phrase.
    virtual Next on_head(std::string start, HttpHeaders headers) = 0;
    virtual void on_body(ByteView bytes) = 0;
    virtual Next on_message_end() = 0;
  };

  Http1Parser(llhttp_type_t type, Delegate& delegate);

  // Returns how many bytes it took: fewer than all only after a pause.
  Result<size_t> parse(ByteView bytes);
  // Ends a body that only the end of the connection can end.
  void finish() { llhttp_finish(&parser_); }

  [[nodiscard]] bool is_in_message() const { return is_in_message_; }
  [[nodiscard]] size_t held_bytes() const {
    return head_bytes_ + headers_.capacity() * sizeof(HttpHeaders::value_type);
  }

  // These describe the message whose head came last.
  [[nodiscard]] std::string method() const { return llhttp_method_name(static_cast<llhttp_method_t>(parser_.method)); }
  [[nodiscard]] int status() const { return parser_.status_code; }
  [[nodiscard]] bool is_version_1() const { return parser_.http_major == 1; }
  [[nodiscard]] bool is_version_1_0() const { return parser_.http_minor == 0; }
  [[nodiscard]] bool keeps_alive() const { return llhttp_should_keep_alive(&parser_) != 0; }

 private:
  static const llhttp_settings_t& settings();
  int add_to_head(std::string& field, ByteView piece);

  Delegate& delegate_;
  llhttp_t parser_{};
  std::string start_;
  std::string name_;
  std::string value_;
  HttpHeaders headers_;
  size_t head_bytes_ = 0;
  bool is_in_message_ = false;
};

}  // namespace tfaas
