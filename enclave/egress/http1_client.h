// HTTP/1.1 to an outside server: one request at a time, on a connection that may serve several.
#pragma once

#include "enclave/channel/session.h"
#include "enclave/http/http1_parser.h"

namespace tfaas {

class Http1Client : public Session, private Http1Parser::Delegate {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_response(const std::string& reason, const ResponseHead& head) = 0;
    // False asks for no more until resume().
    virtual bool on_response_body(ByteView bytes) = 0;
    virtual void on_request_room() = 0;
    // All of HTTP's bytes, heads and framing too, and none of TLS's.
    virtual void on_traffic(size_t /*bytes_in*/, size_t /*bytes_out*/) {}
    // One of these two is the last call. The first says whether the connection can take another request.
    virtual void on_response_end(bool is_reusable) = 0;
    virtual void on_failure(const std::string& reason, bool was_stale) = 0;
  };

  explicit Http1Client(Transport& transport) : transport_(transport) {}
  ~Http1Client() override { fail("the connection was closed"); }

  // A body that streams follows in send_chunk() and end_body(). The head must be well formed.
  void send(RequestHead head, Bytes body, bool body_streams, Listener& listener);
  void send_chunk(ByteView bytes);
  void end_body();
  void resume() { transport_.resume(); }
  // The listener hears no more.
  void close();
  [[nodiscard]] bool is_closed() const { return is_closed_; }

  size_t receive(ByteView plaintext) override;
  void on_room() override;
  void on_end(const std::string& reason) override;

 private:
  Http1Parser::Next on_head(std::string reason, HttpHeaders headers) override;
  void on_body(ByteView bytes) override;
  Http1Parser::Next on_message_end() override;
  [[nodiscard]] bool is_interim() const { return parser_.status() < 200; }
  void transmit(Bytes bytes);
  void refuse_body();
  void fail(const std::string& reason);

  Transport& transport_;
  Http1Parser parser_{HTTP_RESPONSE, *this};
  Listener* listener_ = nullptr;
  size_t request_count_ = 0;
  bool is_head_request_ = false;
  bool is_body_open_ = false;
  std::optional<uint64_t> unsent_body_bytes_;  // For a body that streams, and has a stated length.
  bool has_reply_begun_ = false;
  bool is_closed_ = false;
};

}  // namespace tfaas
