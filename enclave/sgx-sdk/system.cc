// All that the enclave's code asks of an operating system, answered by the calls of lean.edl or by the CPU.
#include <linux/futex.h>
#include <sgx_trts.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <ctime>

#include "enclave/sgx-sdk/calls.h"
#include "enclave/sgx-sdk/threads.h"
#include "lean_t.h"

namespace tfaas::sgx_sdk {

static_assert(CLOCK_REALTIME == kWallClock && CLOCK_MONOTONIC == kSteadyClock);

extern "C" {

// For enclave/platform/doorbell.h. No byte comes in this way.
ssize_t read(int fd, void*, size_t) {
  int has_rung = 0;
  if (fd == STDIN_FILENO) wait_for_doorbell(&has_rung);
  return has_rung != 0 ? 1 : 0;
}

void _Exit(int status) noexcept {
  exit_process(status);
  std::abort();
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  int64_t ns = 0;
  read_clock_ns(&ns, static_cast<uint32_t>(clock));
  ns = std::max<int64_t>(ns, 0);
  *time = {.tv_sec = ns / kNsPerS, .tv_nsec = ns % kNsPerS};
  return 0;
}

// The C++ library waits by futex, and Mbed TLS seeds itself by getrandom.
long syscall(long number, ...) noexcept {
  va_list arguments;
  va_start(arguments, number);
  void* address = va_arg(arguments, void*);
  const auto second = va_arg(arguments, unsigned long);
  const auto third = va_arg(arguments, uint32_t);
  va_end(arguments);
  if (number == SYS_getrandom && sgx_read_rand(static_cast<unsigned char*>(address), second) == SGX_SUCCESS)
    return static_cast<long>(second);
  const int operation = static_cast<int>(second) & FUTEX_CMD_MASK;
  if (number != SYS_futex || (operation != FUTEX_WAIT && operation != FUTEX_WAKE)) std::abort();
  if (operation == FUTEX_WAIT) wait_while(*static_cast<Word*>(address), third);
  if (operation == FUTEX_WAKE) wake(*static_cast<Word*>(address), third);
  return 0;
}

}  // extern "C"

}  // namespace tfaas::sgx_sdk
