#include "host/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

#include "boundary/json.h"
#include "host/log.h"

namespace tfaas::host {
namespace {

// With the pid, this tells a running host from a later process that was given the same pid.
std::string own_start_ticks() {
  constexpr int kStartTimeField = 22;
  const std::string stat = boundary::read_file("/proc/self/stat").value_or(") 0");
  // The second field is the program's name, which may hold spaces.
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string field;
  for (int number = 3; number <= kStartTimeField; ++number) fields >> field;
  return field;
}

}  // namespace

DataFolder::DataFolder(std::filesystem::path path)
    : path_(std::move(path)),
      lock_(open((path_ / "host.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
            "cannot open the data folder " + path_.string()) {
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) boundary::throw_errno("cannot lock the data folder " + path_.string());
  throw FolderInUse("another host is using " + path_.string() + ". Stop it with `tfaas host stop`.");
}

DataFolder::~DataFolder() { unlink(status().c_str()); }

std::string DataFolder::publish_status(const std::string& address, int enclave_pid) const {
  std::ostringstream json;
  json << R"({"version":1,"address":)" << boundary::json_string(address) << R"(,"mode":"emulated","pids":{"host":)"
       << getpid() << R"(,"enclave":)" << enclave_pid << R"(},"startTicks":)" << own_start_ticks() << "}\n";
  try {
    boundary::replace_file(status(), json.str());
  } catch (const std::system_error& error) {
    // A full disk is no reason to stop serving what is deployed.
    log("error", error.what());
  }
  return json.str();
}

}  // namespace tfaas::host
