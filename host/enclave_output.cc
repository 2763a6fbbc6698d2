#include "host/enclave_output.h"

namespace tfaas::host {

void EnclaveOutput::add(std::string_view bytes, uint64_t now_ms) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\n') {
      end_line(now_ms);
    } else if (line_.size() >= kMaxLineBytes) {
      continue;
    } else if (byte < 0x20 || byte >= 0x7f || c == '\\') {
      line_ += {'\\', 'x', kDigits[byte >> 4U], kDigits[byte & 15U]};
    } else {
      line_ += c;
    }
  }
}

void EnclaveOutput::end_line(uint64_t now_ms) {
  if (line_.empty()) return;
  if (now_ms >= minute_end_ms_) {
    minute_end_ms_ = now_ms + 60'000;
    lines_this_minute_ = 0;
  }
  ++lines_this_minute_;
  if (lines_this_minute_ <= kMaxLinesPerMinute) on_line_(line_);
  if (lines_this_minute_ == kMaxLinesPerMinute + 1) on_line_("(more, which is left out for up to a minute)");
  line_.clear();
}

}  // namespace tfaas::host
