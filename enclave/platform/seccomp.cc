#include "enclave/platform/seccomp.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "boundary/files.h"

namespace tfaas {
namespace {

// clang-format off
constexpr std::array kAllowedCalls{
    // The doorbells, and locks. These come first, as they are the most frequent.
    SYS_futex, SYS_read, SYS_write, SYS_writev, SYS_close,
    // Memory. glibc takes it that sysinfo cannot fail.
    SYS_mmap, SYS_munmap, SYS_mprotect, SYS_madvise, SYS_mremap, SYS_brk, SYS_pkey_mprotect, SYS_sysinfo,
    // Clocks and randomness.
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_clock_nanosleep, SYS_nanosleep, SYS_getrandom,
    // Threads.
    SYS_set_robust_list, SYS_rseq, SYS_sched_yield, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_getaffinity, SYS_getpid, SYS_gettid, SYS_exit,
    SYS_exit_group,
    // Its own signals.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall};
// clang-format on

// An error, and not death: glibc, ICU and V8 look for optional files and features at moments that a tenant can choose,
// and do without them. It is this error because it makes glibc try an older call, such as clone in place of clone3,
// whose flags a filter cannot see.
constexpr uint32_t kRefuse = SECCOMP_RET_ERRNO | ENOSYS;

class CallFilter {
 public:
  // Another architecture's calls have other numbers, and only an exploit makes them. x32's match no rule.
  CallFilter() {
    load(offsetof(seccomp_data, arch));
    program_.push_back({BPF_JMP | BPF_JEQ | BPF_K, 1, 0, AUDIT_ARCH_X86_64});
    decide(SECCOMP_RET_KILL_PROCESS);
    load(offsetof(seccomp_data, nr));
  }

  void allow(uint32_t call) {
    skip_unless(call, 1);
    decide(SECCOMP_RET_ALLOW);
  }

  // Only for a first argument of which the kernel reads 32 bits.
  void allow_if(uint32_t call, uint32_t mask, uint32_t masked_argument) {
    skip_unless(call, 5);
    load(offsetof(seccomp_data, args));
    program_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, mask});
    skip_unless(masked_argument, 1);
    decide(SECCOMP_RET_ALLOW);
    decide(kRefuse);
  }

  bool install() {
    decide(kRefuse);
    const sock_fprog filter{static_cast<uint16_t>(program_.size()), program_.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0;
  }

 private:
  void load(uint32_t offset) { program_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}); }
  void decide(uint32_t action) { program_.push_back({BPF_RET | BPF_K, 0, 0, action}); }
  void skip_unless(uint32_t value, uint8_t count) { program_.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, count, value}); }

  std::vector<sock_filter> program_;
};

}  // namespace

void install_seccomp_filter() {
  constexpr uint32_t kOtherThreadFlags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_SYSVSEM |
                                         CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  CallFilter filter;
  for (const int call : kAllowedCalls) filter.allow(call);
  filter.allow_if(SYS_clone, ~kOtherThreadFlags, CLONE_THREAD);
  // For abort(), which signals its own thread.
  filter.allow_if(SYS_tgkill, UINT32_MAX, getpid());
  if (!filter.install()) {
    boundary::throw_errno("cannot confine the enclave, which needs an x64 kernel that allows seccomp filters");
  }
}

}  // namespace tfaas
