#include "boundary/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace tfaas::boundary {

void throw_errno(const std::string& action) { throw std::system_error(errno, std::generic_category(), action); }

FileDescriptor::FileDescriptor(int fd, const std::string& action) : fd_(fd) {
  if (fd < 0) throw_errno(action);
}

FileDescriptor::~FileDescriptor() {
  if (fd_ >= 0) close(fd_);
}

std::optional<std::string> read_file(const std::filesystem::path& path) {
  const std::string action = "cannot read " + path.string();
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0 && errno == ENOENT) return std::nullopt;
  const FileDescriptor file(fd, action);
  std::string contents;
  std::array<char, 4096> buffer{};
  while (const ssize_t count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw_errno(action);
    contents.append(buffer.data(), static_cast<size_t>(count));
  }
  return contents;
}

void flush_folder(const std::filesystem::path& path) {
  const std::string action = "cannot write " + path.string();
  const FileDescriptor folder(open(path.c_str(), O_RDONLY | O_CLOEXEC), action);
  if (fsync(folder.get()) != 0) throw_errno(action);
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
  const std::string action = "cannot write " + path.string();
  const std::string draft = path.string() + ".new";
  const FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), action);
  while (!contents.empty()) {
    const ssize_t count = write(file.get(), contents.data(), contents.size());
    if (count < 0) throw_errno(action);
    contents.remove_prefix(static_cast<size_t>(count));
  }
  if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) throw_errno(action);
  flush_folder(path.parent_path());
}

}  // namespace tfaas::boundary
