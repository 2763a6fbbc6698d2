// HTTP/2 for callers, on nghttp2.
#pragma once

#include <nghttp2/nghttp2.h>

#include <memory>
#include <span>
#include <unordered_map>

#include "enclave/channel/gateway.h"
#include "enclave/channel/session.h"
#include "enclave/http/frame_allowance.h"
#include "enclave/http/origin.h"

namespace tfaas {

class Http2Session : public Session, private Responder {
 public:
  Http2Session(Transport& transport, Gateway& gateway, Origin origin = {});
  ~Http2Session() override;

  size_t receive(ByteView plaintext) override;
  void on_room() override;
  [[nodiscard]] Wait waits_for() const override;
  [[nodiscard]] size_t held_bytes() const override;
  void go_away() override;
  void refuse_requests() override;
  void give_up(const Failure& failure) override;

 private:
  struct Stream {
    RequestHead head;
    size_t head_bytes = 0;  // Trailers count too.
    size_t head_memory_bytes = 0;
    bool is_input_ended = false;
    bool is_head_request = false;
    CallRef call;
    size_t unconsumed_bytes = 0;  // Input for which the peer's window has not been reopened.
    Bytes output;
    size_t sent_bytes = 0;
    bool is_output_whole = false;
    bool has_failed = false;
  };

  static void set_callbacks(nghttp2_session_callbacks* callbacks);
  Stream* find(int32_t id);
  // These two give nghttp2 a status.
  int on_frame_start(const nghttp2_frame_hd& frame);
  int on_header(const nghttp2_frame& frame, ByteView name, ByteView value);
  void on_frame(const nghttp2_frame& frame);
  void on_data(int32_t id, ByteView bytes);
  void on_close(int32_t id);
  nghttp2_ssize read_output(int32_t id, std::span<uint8_t> buffer, uint32_t& flags);

  void on_admitted(Call& call) override;
  void on_input_wanted(Call& call, size_t taken_bytes) override;
  void on_stream_start(Call& call) override;
  void on_chunk(Call& call, Value chunk) override;
  void on_result(Call& call, Result<Value> result) override;

  void name_last_stream();
  void terminate(uint32_t error_code);
  void reopen_window(int32_t id, Stream& stream);
  void send_head(int32_t id, const ResponseHead& head);
  void send_output(int32_t id);

  Transport& transport_;
  Gateway& gateway_;
  Origin origin_;
  std::unordered_map<int32_t, Stream> streams_;
  FrameAllowance allowance_;
  bool is_going_away_ = false;
  bool is_refusing_ = false;
  std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)> session_{nullptr, nghttp2_session_del};
};

}  // namespace tfaas
