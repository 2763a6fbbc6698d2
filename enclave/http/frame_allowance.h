// Refuses HTTP/2 floods. Frames that cost the enclave work and carry no data, such as HEADERS, RST_STREAM, PING and
// SETTINGS, are allowed in proportion to the data that moves. nghttp2's own limit on resets only asks the peer to
// leave, and lapses once any GOAWAY has been queued.
#pragma once

#include <nghttp2/nghttp2.h>

#include <algorithm>

namespace tfaas {

class FrameAllowance {
 public:
  // False if this frame is one too many.
  [[nodiscard]] bool on_received(const nghttp2_frame_hd& frame) {
    if (frame.type == NGHTTP2_DATA && frame.length >= kUsefulDataBytes) on_data_moved();
    if (frame.type == NGHTTP2_WINDOW_UPDATE || (frame.type == NGHTTP2_DATA && frame.length > 0)) return true;
    if (frames_left_ == 0) return false;
    --frames_left_;
    return true;
  }

  void on_data_moved() { frames_left_ = std::min(frames_left_ + kFramesForData, kMaxFrames); }

 private:
  static constexpr size_t kMaxFrames = 1000;
  static constexpr size_t kFramesForData = 8;
  static constexpr size_t kUsefulDataBytes = 1024;

  size_t frames_left_ = kMaxFrames;
};

}  // namespace tfaas
