#include "test/hostile-host/enclave_run.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

namespace tfaas::hostile {
namespace {

boundary::FileDescriptor make_memory_file(size_t size_bytes) {
  const boundary::FileDescriptor file(memfd_create("tfaas-hostile", MFD_CLOEXEC), "cannot make shared memory");
  if (ftruncate(file.get(), static_cast<off_t>(size_bytes)) != 0) boundary::throw_errno("cannot size shared memory");
  // Clear of the numbers that it will have in the enclave.
  return {fcntl(file.get(), F_DUPFD_CLOEXEC, kClockOffsetsFd + 1), "cannot move shared memory"};
}

std::pair<boundary::FileDescriptor, boundary::FileDescriptor> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) boundary::throw_errno("cannot make a doorbell");
  return {boundary::FileDescriptor(ends[0], "doorbell"), boundary::FileDescriptor(ends[1], "doorbell")};
}

}  // namespace

EnclaveRun::EnclaveRun(const std::filesystem::path& program, const std::filesystem::path& data_dir,
                       int64_t wall_offset_s)
    : memory_file_(make_memory_file(sizeof(boundary::SharedMemory))),
      clock_file_(make_memory_file(sizeof(ClockOffsets))),
      memory_(boundary::map_shared_memory(memory_file_.get())),
      clock_(static_cast<ClockOffsets*>(map_clock_offsets(clock_file_.get()))),
      link_(*memory_, boundary::Side::kHost, [this] { ring(); }) {
  clock_->wall_s = wall_offset_s;
  auto [enclave_input, enclave_doorbell] = make_pipe();
  auto [host_doorbell, enclave_output] = make_pipe();
  const std::string preload =
      "LD_PRELOAD=" + std::filesystem::read_symlink("/proc/self/exe").replace_filename("tfaas-clock-shim.so").string();
  const std::array<const char*, 2> environment{preload.c_str(), nullptr};

  pid_ = fork();
  if (pid_ < 0) boundary::throw_errno("cannot fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(enclave_input.get(), STDIN_FILENO);
    dup2(enclave_output.get(), STDOUT_FILENO);
    dup2(memory_file_.get(), boundary::kSharedMemoryFd);
    dup2(clock_file_.get(), kClockOffsetsFd);
    execle(program.c_str(), program.c_str(), "emulated", data_dir.c_str(), nullptr, environment.data());
    _exit(127);
  }
  fcntl(enclave_doorbell.get(), F_SETFL, O_NONBLOCK);
  enclave_doorbell_.emplace(std::move(enclave_doorbell));
  host_doorbell_.emplace(std::move(host_doorbell));
}

EnclaveRun::~EnclaveRun() { munmap(clock_, sizeof(ClockOffsets)); }

void EnclaveRun::ring() const {
  if (enclave_doorbell_) std::ignore = write(enclave_doorbell_->get(), "!", 1);
}

bool EnclaveRun::has_exited() {
  if (int status = 0; !wait_status_ && waitpid(pid_, &status, WNOHANG) == pid_) wait_status_ = status;
  return wait_status_.has_value();
}

std::string EnclaveRun::end() {
  enclave_doorbell_.reset();
  for (int waited_ms = 0; waited_ms < 2000 && !has_exited(); ++waited_ms) usleep(1000);
  // A clock that jumps can put it to sleep for years, which is only a denial of service.
  if (!has_exited()) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    return "asleep";
  }
  return WIFSIGNALED(*wait_status_) ? "signal " + std::to_string(WTERMSIG(*wait_status_))
                                    : "status " + std::to_string(WEXITSTATUS(*wait_status_));
}

}  // namespace tfaas::hostile
