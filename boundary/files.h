// File helpers for the host, and for the emulated platform that stands in for a CPU.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tfaas::boundary {

class FileDescriptor {
 public:
  // Throws std::system_error, naming `action`, if `fd` is a failed call's result.
  FileDescriptor(int fd, const std::string& action);
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&&) = delete;
  ~FileDescriptor();

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

[[noreturn]] void throw_errno(const std::string& action);

// Nothing if there is no such file. Any other failure throws, so that it never passes for a first run.
std::optional<std::string> read_file(const std::filesystem::path& path);

void flush_folder(const std::filesystem::path& path);

// Atomic and durable, and for the owner's eyes alone.
void replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace tfaas::boundary
