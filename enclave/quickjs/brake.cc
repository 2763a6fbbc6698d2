#include "enclave/quickjs/brake.h"

#include "enclave/platform/clock.h"
#include "enclave/quickjs/port/hooks.h"

extern "C" {
__thread int tfaas_is_wanted = 0;
[[gnu::used, gnu::tls_model("initial-exec")]] __thread uintptr_t tfaas_stack_floor = 0;

[[noreturn, gnu::used, gnu::force_align_arg_pointer]] void tfaas_overflow() {
  throw tfaas::quickjs::Stop{.is_out_of_memory = true};
}
}

// QuickJS checks the stack in most of its recursions, but not in all: a long chain of iterator helpers would crash the
// enclave. It is compiled with -mfentry, so each of its functions begins by calling this, which must keep its
// arguments.
asm(R"(
  .pushsection .text
  .globl __fentry__
  .hidden __fentry__
  .type __fentry__, @function
__fentry__:
  .cfi_startproc
  movq %fs:0, %r11
  addq tfaas_stack_floor@gottpoff(%rip), %r11
  cmpq (%r11), %rsp
  jb tfaas_overflow
  ret
  .cfi_endproc
  .size __fentry__, . - __fentry__
  .popsection
)");

namespace tfaas::quickjs {
namespace {

// QuickJS's loops have no argument by which to reach it.
constinit thread_local Brake* fitted_brake = nullptr;

}  // namespace

Brake::Fitted::Fitted(Brake& brake) : brake_(brake) {
  const std::scoped_lock lock(brake.mutex_);
  fitted_brake = &brake;
  brake.is_paused_ = false;
  brake.is_wanted_ = &tfaas_is_wanted;
  tfaas_stack_floor = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kStackBytes;
}

Brake::Fitted::~Fitted() {
  const std::scoped_lock lock(brake_.mutex_);
  brake_.set_wanted(false);
  brake_.is_wanted_ = nullptr;
  tfaas_stack_floor = 0;
  fitted_brake = nullptr;
}

void Brake::set_wanted(bool is_wanted) {
  if (is_wanted_ != nullptr) __atomic_store_n(is_wanted_, is_wanted ? 1 : 0, __ATOMIC_RELAXED);
}

void Brake::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  set_wanted(true);
  resumed_.notify_one();
}

void Brake::set_paused(bool is_paused) {
  if (is_paused == is_paused_) return;
  const std::scoped_lock lock(mutex_);
  is_paused_ = is_paused;
  if (is_paused) set_wanted(true);
  resumed_.notify_one();
}

void Brake::attend() {
  const ThreadCpuClock::Resting resting;
  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [this] { return !is_paused_ || is_stopped_; });
  if (is_stopped_) throw Stop{};
  set_wanted(false);
}

}  // namespace tfaas::quickjs

void tfaas_attend() { tfaas::quickjs::fitted_brake->attend(); }
