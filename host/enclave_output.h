#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace tfaas::host {

// Cuts an enclave's stderr into lines that are fit for a log: printable ASCII, short, and few.
class EnclaveOutput {
 public:
  static constexpr size_t kMaxLineBytes = 1024;
  static constexpr size_t kMaxLinesPerMinute = 200;

  explicit EnclaveOutput(std::function<void(const std::string&)> on_line) : on_line_(std::move(on_line)) {}

  void add(std::string_view bytes, uint64_t now_ms);
  void end_line(uint64_t now_ms);

 private:
  std::function<void(const std::string&)> on_line_;
  std::string line_;
  uint64_t minute_end_ms_ = 0;
  size_t lines_this_minute_ = 0;
};

}  // namespace tfaas::host
