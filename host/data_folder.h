#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "boundary/files.h"

namespace tfaas::host {

struct FolderInUse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A host's files, held for as long as this object lives. The kernel frees the lock if the host dies.
class DataFolder {
 public:
  explicit DataFolder(std::filesystem::path path);
  ~DataFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path admission() const { return path_ / "admission"; }
  [[nodiscard]] std::filesystem::path status() const { return path_ / "host.json"; }

 private:
  std::filesystem::path path_;
  boundary::FileDescriptor lock_;
};

}  // namespace tfaas::host
