// Each test plays an exploit, in a child process that has the filter.
#include "enclave/platform/seccomp.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <future>
#include <thread>

#include "enclave/crypto/symmetric.h"
#include "enclave/platform/clock.h"

namespace tfaas {
namespace {

// Exits with 0 if the call succeeds, and else with its errno.
[[noreturn]] void try_confined(const std::function<long()>& call) {
  install_seccomp_filter();
  _exit(call() >= 0 ? 0 : errno);
}

long open_a_file() { return open("/dev/null", O_RDONLY | O_CLOEXEC); }

const testing::ExitedWithCode kRefused(ENOSYS);
const testing::ExitedWithCode kAllowed(0);

TEST(SeccompDeathTest, OpensNoFile) {
  EXPECT_EXIT(try_confined(open_a_file), kRefused, "");
  EXPECT_EXIT(try_confined([] { return syscall(SYS_open, "/dev/null", O_RDONLY); }), kRefused, "");
}

TEST(SeccompDeathTest, MakesNoSocket) {
  EXPECT_EXIT(try_confined([] { return socket(AF_INET, SOCK_STREAM, 0); }), kRefused, "");
}

TEST(SeccompDeathTest, StartsNoProcess) {
  EXPECT_EXIT(try_confined(fork), kRefused, "");
  EXPECT_EXIT(try_confined([] { return syscall(SYS_fork); }), kRefused, "");
}

TEST(SeccompDeathTest, RunsNoProgram) {
  EXPECT_EXIT(try_confined([] { return execl("/bin/true", "true", nullptr); }), kRefused, "");
}

// The kernel's own answer to these flags is EINVAL.
TEST(SeccompDeathTest, GivesAThreadNoNamespace) {
  EXPECT_EXIT(try_confined([] { return syscall(SYS_clone, CLONE_THREAD | CLONE_NEWUSER, 0, 0, 0, 0); }), kRefused, "");
}

// Signal 0 is only a question.
TEST(SeccompDeathTest, SignalsOnlyItself) {
  const pid_t parent = getpid();
  EXPECT_EXIT(try_confined([&] { return kill(parent, 0); }), kRefused, "");
  EXPECT_EXIT(try_confined([&] { return syscall(SYS_tgkill, parent, parent, 0); }), kRefused, "");
  EXPECT_EXIT(try_confined([] { return raise(SIGTERM); }), testing::KilledBySignal(SIGTERM), "");
}

// 39 is getpid, which is allowed, but on i386 it is mkdir. A kernel without that entry answers with SIGSEGV.
TEST(SeccompDeathTest, DiesOfAnotherArchitecturesCall) {
  const auto call_as_i386 = [] {
    long result = SYS_getpid;
    asm volatile("int $0x80" : "+a"(result) : "b"(0), "c"(0) : "memory");
    return result;
  };
  EXPECT_EXIT(try_confined(call_as_i386), [](int status) { return WIFSIGNALED(status); }, "");
}

TEST(SeccompDeathTest, ConfinesAThreadThatWasAlreadyRunning) {
  const auto open_from_an_older_thread = [] {
    std::promise<void> installed;
    std::thread older([&] {
      installed.get_future().wait();
      _exit(open_a_file() >= 0 ? 0 : errno);
    });
    install_seccomp_filter();
    installed.set_value();
    older.join();
  };
  EXPECT_EXIT(open_from_an_older_thread(), kRefused, "");
}

TEST(SeccompDeathTest, LetsANewThreadUseMemoryClocksAndRandomness) {
  const auto work = [] {
    const Bytes random = crypto::random_bytes(8 << 20);
    return random != Bytes(random.size(), '\0') && ThreadCpuClock().used() > Duration::zero();
  };
  EXPECT_EXIT(try_confined([&] { return std::async(std::launch::async, work).get() ? 0 : open_a_file(); }), kAllowed,
              "");
}

}  // namespace
}  // namespace tfaas
