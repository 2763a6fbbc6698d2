#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace tfaas::host {

// JSON lines on stderr, from the loop's thread. The host has no tenant's data to put in them.
class Log {
 public:
  using Fields = std::initializer_list<std::pair<std::string_view, int64_t>>;
  static constexpr off_t kMaxFileBytes = off_t{4} << 20;

  // If stderr is a file of the host's own, `file` names it. Once it is full, it replaces `<file>.1`.
  explicit Log(std::filesystem::path file = {}) : file_(std::move(file)) {}

  void info(std::string_view message, Fields fields = {}) const { write("info", message, fields); }
  void warn(std::string_view message, Fields fields = {}) const { write("warn", message, fields); }
  void error(std::string_view message, Fields fields = {}) const { write("error", message, fields); }

 private:
  void write(std::string_view level, std::string_view message, Fields fields) const;
  void rotate_if_full() const;

  std::filesystem::path file_;
};

}  // namespace tfaas::host
