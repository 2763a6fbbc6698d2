#include "enclave/platform/crash_note.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <tuple>
#include <vector>

namespace tfaas {
namespace {

// A signal's handler has no other way to reach these.
constinit std::array<char, 32>* crash_note = nullptr;
constinit thread_local const Bytes* suspect_tag = nullptr;

void on_fatal_signal(int number) {
  if (suspect_tag != nullptr && suspect_tag->size() == crash_note->size())
    std::ranges::copy(*suspect_tag, crash_note->begin());
  std::ignore = raise(number);
}

}  // namespace

void leave_note_on_crash(std::array<char, 32>& note) {
  crash_note = &note;
  // A core file would hold plaintext, and writing it would hold up the next run.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
    sigaction(number, &action, nullptr);
}

void reserve_crash_stack() {
  thread_local std::vector<char> memory(64 * 1024);
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

Suspect::Suspect(const Bytes& tag) { suspect_tag = &tag; }
Suspect::~Suspect() { suspect_tag = nullptr; }

}  // namespace tfaas
