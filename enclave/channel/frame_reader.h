#pragma once

#include <cstdint>

#include "enclave/base/bytes.h"
#include "tfaas/channel.pb.h"

namespace tfaas {

// Splits a stream into the frames of proto/tfaas/channel.proto, without buffering their payloads.
class FrameReader {
 public:
  enum class Step : uint8_t { kNeedsInput, kHeader, kPayload, kEnd, kMalformed, kTooLarge };

  // Takes what it uses from the front of `input`.
  Step next(ByteView& input);

  // From kHeader until kEnd has been handled.
  [[nodiscard]] const proto::ClientFrame& header() const { return header_; }
  // At kHeader.
  [[nodiscard]] size_t payload_bytes() const { return unread_payload_bytes_; }
  // At kPayload: a part of `input`.
  [[nodiscard]] ByteView payload_piece() const { return piece_; }

  [[nodiscard]] bool is_in_frame() const { return is_in_payload_ || !buffer_.empty(); }
  [[nodiscard]] size_t held_bytes() const { return buffer_.size(); }

 private:
  bool fill(ByteView& input, size_t size_bytes);

  Bytes buffer_;
  proto::ClientFrame header_;
  bool is_in_payload_ = false;
  size_t unread_payload_bytes_ = 0;
  ByteView piece_;
};

}  // namespace tfaas
