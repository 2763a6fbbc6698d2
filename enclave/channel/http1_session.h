// HTTP/1.1 on llhttp, in its strict mode. One request at a time: those pipelined behind it wait unread.
#pragma once

#include <llhttp.h>

#include "enclave/channel/gateway.h"
#include "enclave/channel/http_api.h"
#include "enclave/channel/session.h"

namespace tfaas {

class Http1Session : public Session, private Responder {
 public:
  Http1Session(Transport& transport, Gateway& gateway);
  ~Http1Session() override;

  size_t receive(ByteView plaintext) override;

 private:
  static const llhttp_settings_t& settings();
  int add_to_head(std::string& field, ByteView piece);
  int on_head_complete();
  int on_message_complete();
  int pause_if_waiting();
  void stop_waiting();
  void refuse_stream(const Failure& failure);

  void on_admitted(Call& call) override;
  void on_result(Call& call, Result<Value> result) override;

  Transport& transport_;
  Gateway& gateway_;
  llhttp_t parser_{};

  HttpRequest request_;
  std::string header_name_;
  std::string header_value_;
  size_t head_bytes_ = 0;
  CallRef call_;  // From the end of the request's head until the next request.
  bool is_waiting_ = false;
  bool is_body_unsent_ = false;  // The client waits for "100 Continue".
  bool keeps_alive_ = true;
};

}  // namespace tfaas
