#include "host/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace tfaas::host {

DataFolder::DataFolder(std::filesystem::path path)
    : path_(std::move(path)),
      lock_(open((path_ / "host.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
            "cannot open the data folder " + path_.string()) {
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) boundary::throw_errno("cannot lock the data folder " + path_.string());
  throw FolderInUse("another host is using " + path_.string() + ". Stop it with `tfaas host stop`.");
}

DataFolder::~DataFolder() { unlink(status().c_str()); }

}  // namespace tfaas::host
