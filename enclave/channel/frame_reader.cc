#include "enclave/channel/frame_reader.h"

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

constexpr size_t kPrefixBytes = 8;

}  // namespace

FrameReader::Step FrameReader::next(ByteView& input) {
  if (is_in_payload_) {
    if (unread_payload_bytes_ == 0) {
      is_in_payload_ = false;
      return Step::kEnd;
    }
    piece_ = input.substr(0, unread_payload_bytes_);
    input.remove_prefix(piece_.size());
    unread_payload_bytes_ -= piece_.size();
    return piece_.empty() ? Step::kNeedsInput : Step::kPayload;
  }
  // Parsed, a header can be many times as large, and an idle connection must not keep that.
  header_.Clear();
  if (!fill(input, kPrefixBytes)) return Step::kNeedsInput;
  const size_t header_bytes = read_u32_be(buffer_);
  if (header_bytes > kMaxHeaderBytes) return Step::kTooLarge;
  if (!fill(input, kPrefixBytes + header_bytes)) return Step::kNeedsInput;
  if (!header_.ParseFromString(ByteView(buffer_).substr(kPrefixBytes))) return Step::kMalformed;
  unread_payload_bytes_ = read_u32_be(ByteView(buffer_).substr(4));
  is_in_payload_ = true;
  buffer_.clear();
  return Step::kHeader;
}

bool FrameReader::fill(ByteView& input, size_t size_bytes) {
  if (buffer_.size() >= size_bytes) return true;
  const ByteView taken = input.substr(0, size_bytes - buffer_.size());
  buffer_ += taken;
  input.remove_prefix(taken.size());
  return buffer_.size() == size_bytes;
}

}  // namespace tfaas
