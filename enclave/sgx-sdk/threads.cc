// POSIX threads, as far as the C++ library needs them. The SDK's own have other layouts than glibc's, which the shared
// objects were compiled for, and no wait with a timeout.
//
// Every lock is a word in the enclave. The host only puts threads to sleep and wakes them, and each wait checks its
// word again. So the host can stall a thread, but cannot let two into one lock.
#include "enclave/sgx-sdk/threads.h"

#include <pthread.h>
#include <sgx_lfence.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "enclave/sgx-sdk/calls.h"
#include "lean_t.h"

namespace tfaas::sgx_sdk {
namespace {

struct Thread {
  void* (*start)(void*) = nullptr;
  void* argument = nullptr;
  std::atomic<bool> is_awaited = false;
  std::atomic<const Word*> waits_on = nullptr;
};

enum MutexState : uint32_t { kFree, kHeld, kContended };
enum OnceState : uint32_t { kNotRun, kRunning, kRun };

constinit std::array<Thread, kThreads> threads;
constinit std::atomic<uint32_t> thread_count = 1;
constinit thread_local uint32_t own_number = 0;

// glibc's initial value of each is all zeros.
Word& word_in(void* object) { return *static_cast<Word*>(object); }

void wait_for_signal(Word& signals, Word& mutex, int64_t until_ns) {
  const uint32_t seen = signals;
  unlock(mutex);
  wait_while(signals, seen, until_ns);
  lock(mutex);
}

int signal_waiters(Word& signals, uint32_t count) {
  ++signals;
  wake(signals, count);
  return 0;
}

}  // namespace

// No wake-up is lost, as this stores and then loads what a waker stores before it loads.
void wait_while(const Word& word, uint32_t value, int64_t until_ns) {
  threads[own_number].waits_on = &word;
  if (word == value) sleep_thread(own_number, until_ns);
  threads[own_number].waits_on = nullptr;
}

void wake(const Word& word, uint32_t count) {
  for (uint32_t number = 0; number < kThreads && count > 0; ++number) {
    const Word* expected = &word;
    if (!threads[number].waits_on.compare_exchange_strong(expected, nullptr)) continue;
    wake_thread(number);
    --count;
  }
}

void lock(Word& mutex) {
  uint32_t state = kFree;
  if (mutex.compare_exchange_strong(state, kHeld)) return;
  while (mutex.exchange(kContended) != kFree) wait_while(mutex, kContended);
}

void unlock(Word& mutex) {
  if (mutex.exchange(kFree) == kContended) wake(mutex, 1);
}

extern "C" {

void run_thread(uint32_t thread) {
  if (thread >= kThreads) return;
  sgx_lfence();
  if (!threads[thread].is_awaited.exchange(false)) return;
  own_number = thread;
  threads[thread].start(threads[thread].argument);
}

// No thread ever ends, so no number is used twice.
int pthread_create(pthread_t* id, const pthread_attr_t*, void* (*start)(void*), void* argument) noexcept {
  uint32_t number = thread_count;
  do {
    if (number == kThreads) return EAGAIN;
  } while (!thread_count.compare_exchange_weak(number, number + 1));
  Thread& thread = threads[number];
  thread.start = start;
  thread.argument = argument;
  thread.is_awaited = true;
  *id = number + 1;
  int has_started = 0;
  start_thread(&has_started, number);
  // After a failure the caller frees `argument`, so the host's word alone does not make one.
  return has_started == 0 && thread.is_awaited.exchange(false) ? EAGAIN : 0;
}

int pthread_detach(pthread_t) noexcept { return 0; }
pthread_t pthread_self() noexcept { return own_number + 1; }

int pthread_getcpuclockid(pthread_t id, clockid_t* clock) noexcept {
  *clock = static_cast<clockid_t>(kFirstThreadClock + id - 1);
  return 0;
}

// The C++ library takes no lock at all unless this name is defined. Nothing calls it.
int __pthread_key_create(pthread_key_t*, void (*)(void*)) { std::abort(); }  // NOLINT(bugprone-reserved-identifier)

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  if (mutex->__data.__kind != PTHREAD_MUTEX_NORMAL) std::abort();
  lock(word_in(mutex));
  return 0;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  unlock(word_in(mutex));
  return 0;
}

int pthread_cond_wait(pthread_cond_t* signals, pthread_mutex_t* mutex) {
  wait_for_signal(word_in(signals), word_in(mutex), INT64_MAX);
  return 0;
}

// The C++ library reads the clock to see whether it timed out.
int pthread_cond_timedwait(pthread_cond_t* signals, pthread_mutex_t* mutex, const timespec* until) {
  const bool is_near = until->tv_sec >= 0 && until->tv_sec < INT64_MAX / kNsPerS;
  wait_for_signal(word_in(signals), word_in(mutex), is_near ? (until->tv_sec * kNsPerS) + until->tv_nsec : INT64_MAX);
  return 0;
}

int pthread_cond_signal(pthread_cond_t* signals) noexcept { return signal_waiters(word_in(signals), 1); }
int pthread_cond_broadcast(pthread_cond_t* signals) noexcept { return signal_waiters(word_in(signals), kThreads); }
int pthread_cond_destroy(pthread_cond_t*) noexcept { return 0; }

int pthread_once(pthread_once_t* once, void (*run)()) {
  Word& state = word_in(once);
  if (uint32_t expected = kNotRun; state.compare_exchange_strong(expected, kRunning)) {
    run();
    state = kRun;
    wake(state, kThreads);
  }
  while (state != kRun) wait_while(state, kRunning);
  return 0;
}

}  // extern "C"

}  // namespace tfaas::sgx_sdk
