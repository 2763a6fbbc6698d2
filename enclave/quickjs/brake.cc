#include "enclave/quickjs/brake.h"

#include "enclave/platform/clock.h"
#include "enclave/quickjs/port/hooks.h"

namespace tfaas::quickjs {
namespace {

// QuickJS's loops have no argument by which to reach it.
constinit thread_local Brake* fitted_brake = nullptr;

}  // namespace

Brake::Fitted::Fitted(Brake& brake) : brake_(brake) {
  const std::scoped_lock lock(brake.mutex_);
  fitted_brake = &brake;
  brake.is_paused_ = false;
  brake.tripwire_ = &tfaas_tripwire;
  brake.stack_floor_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kStackBytes;
  brake.set_tripwire(brake.is_stopped_ ? UINTPTR_MAX : brake.stack_floor_);
}

Brake::Fitted::~Fitted() {
  const std::scoped_lock lock(brake_.mutex_);
  brake_.set_tripwire(0);
  brake_.tripwire_ = nullptr;
  fitted_brake = nullptr;
}

void Brake::set_tripwire(uintptr_t address) {
  if (tripwire_ != nullptr) __atomic_store_n(tripwire_, address, __ATOMIC_RELAXED);
}

void Brake::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  set_tripwire(UINTPTR_MAX);
  resumed_.notify_one();
}

void Brake::set_paused(bool is_paused) {
  if (is_paused == is_paused_) return;
  const std::scoped_lock lock(mutex_);
  is_paused_ = is_paused;
  if (is_paused) set_tripwire(UINTPTR_MAX);
  resumed_.notify_one();
}

void Brake::attend() {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_floor_) throw Stop{.is_out_of_memory = true};
  const ThreadCpuClock::Resting resting;
  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [this] { return !is_paused_ || is_stopped_; });
  if (is_stopped_) throw Stop{};
  set_tripwire(stack_floor_);
}

}  // namespace tfaas::quickjs

__thread uintptr_t tfaas_tripwire = 0;

void tfaas_attend() { tfaas::quickjs::fitted_brake->attend(); }
