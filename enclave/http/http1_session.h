// HTTP/1.1 for callers. One request at a time: those pipelined behind it wait unread.
#pragma once

#include "enclave/channel/gateway.h"
#include "enclave/channel/session.h"
#include "enclave/http/http1_parser.h"
#include "enclave/http/origin.h"

namespace tfaas {

class Http1Session : public Session, private Http1Parser::Delegate, private Responder {
 public:
  Http1Session(Transport& transport, Gateway& gateway, Origin origin = {})
      : transport_(transport), gateway_(gateway), origin_(std::move(origin)) {}
  ~Http1Session() override;

  size_t receive(ByteView plaintext) override;
  void on_room() override;
  [[nodiscard]] Wait waits_for() const override;
  [[nodiscard]] size_t held_bytes() const override;
  void go_away() override { is_going_away_ = true; }
  void refuse_requests() override;
  void give_up(const Failure& failure) override;

 private:
  Http1Parser::Next on_head(std::string target, HttpHeaders headers) override;
  void on_body(ByteView bytes) override;
  Http1Parser::Next on_message_end() override;

  void on_admitted(Call& call) override;
  void on_input_wanted(Call& call, size_t taken_bytes) override;
  void on_stream_start(Call& call) override;
  void on_chunk(Call& call, Value chunk) override;
  void on_result(Call& call, Result<Value> result) override;

  [[nodiscard]] bool has_call_in_flight() const { return call_ && call_->is_awaited(); }
  [[nodiscard]] Result<> check_head(const HttpHeaders& headers) const;
  void send_head(ResponseHead head);
  Http1Parser::Next pause_if_waiting();
  void stop_waiting();

  Transport& transport_;
  Gateway& gateway_;
  Origin origin_;
  Http1Parser parser_{HTTP_REQUEST, *this};

  CallRef call_;  // The last one whose head has arrived.
  size_t head_bytes_ = 0;
  bool is_in_body_ = false;
  bool is_waiting_ = false;      // For admission, or after the body for the result.
  bool is_body_unsent_ = false;  // The client waits for "100 Continue".
  bool is_head_request_ = false;
  bool keeps_alive_ = true;
  bool is_going_away_ = false;
  bool is_refusing_ = false;
};

}  // namespace tfaas
