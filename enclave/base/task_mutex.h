#pragma once

#include <coroutine>
#include <deque>
#include <memory>

namespace tfaas {

// Lets coroutines take turns, first come first served: `const auto turn = co_await mutex;`.
class TaskMutex {
  struct Unlock {
    void operator()(TaskMutex* mutex) const { mutex->unlock(); }
  };

 public:
  [[nodiscard]] bool await_ready() const { return !is_locked_ && waiters_.empty(); }
  void await_suspend(std::coroutine_handle<> waiter) { waiters_.push_back(waiter); }
  std::unique_ptr<TaskMutex, Unlock> await_resume() {
    is_locked_ = true;
    return std::unique_ptr<TaskMutex, Unlock>(this);
  }

 private:
  // A loop, not recursion: thousands of waiters may each finish without waiting again.
  void unlock() {
    is_locked_ = false;
    if (is_resuming_) return;
    is_resuming_ = true;
    while (!is_locked_ && !waiters_.empty()) {
      const std::coroutine_handle<> next = waiters_.front();
      waiters_.pop_front();
      next.resume();
    }
    is_resuming_ = false;
  }

  bool is_locked_ = false;
  bool is_resuming_ = false;
  std::deque<std::coroutine_handle<>> waiters_;
};

}  // namespace tfaas
