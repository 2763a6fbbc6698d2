// The enclave's threads and clocks. See enclave/sgx-sdk/lean.edl.
#include "loader/threads.h"

#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <system_error>
#include <thread>

#include "enclave/sgx-sdk/calls.h"
#include "lean_u.h"

namespace tfaas::loader {
namespace {

using namespace sgx_sdk;

struct Thread {
  sem_t wakes{};
  std::atomic<clockid_t> cpu_clock = CLOCK_MONOTONIC;
};

// A call out of the enclave has no other way to reach these.
sgx_enclave_id_t enclave_id = 0;
std::array<Thread, kThreads> threads;

void note_cpu_clock(uint32_t thread) {
  clockid_t clock{};
  if (pthread_getcpuclockid(pthread_self(), &clock) == 0) threads.at(thread).cpu_clock = clock;
}

}  // namespace

void serve_threads_of(sgx_enclave_id_t enclave) {
  enclave_id = enclave;
  for (Thread& thread : threads) sem_init(&thread.wakes, 0, 0);
  note_cpu_clock(0);
}

void exit_after_return(sgx_status_t status) {
  std::cerr << "the enclave stopped, with the SDK's status 0x" << std::hex << status << '\n';
  // To the host, an exit would mean that no run can succeed.
  std::abort();
}

extern "C" {

int start_thread(uint32_t thread) try {
  std::thread([thread] {
    note_cpu_clock(thread);
    exit_after_return(run_thread(enclave_id, thread));
  }).detach();
  return 1;
} catch (const std::system_error&) {
  return 0;
}

void sleep_thread(uint32_t thread, int64_t until_ns) {
  const timespec until{.tv_sec = until_ns / kNsPerS, .tv_nsec = until_ns % kNsPerS};
  sem_timedwait(&threads.at(thread).wakes, &until);
}

void wake_thread(uint32_t thread) { sem_post(&threads.at(thread).wakes); }

int64_t read_clock_ns(uint32_t clock) {
  clockid_t id = clock == kWallClock ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  if (clock >= kFirstThreadClock) id = threads.at(clock - kFirstThreadClock).cpu_clock;
  timespec time{};
  clock_gettime(id, &time);
  return (time.tv_sec * kNsPerS) + time.tv_nsec;
}

}  // extern "C"

}  // namespace tfaas::loader
