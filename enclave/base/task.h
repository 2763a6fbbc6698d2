// Coroutines for code that waits for the host. They all run under the enclave's lock, and none blocks it.
// A coroutine outlives its caller's stack frame, so it takes its parameters by value.
#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace tfaas {

// A value that arrives later, for one waiter. A coroutine that returns one starts at once, so several
// can be under way before the first is awaited.
template <typename T>
class [[nodiscard]] Task {
 public:
  struct promise_type {
    Task get_return_object() { return task; }
    std::suspend_never initial_suspend() { return {}; }
    // The waiter resumes only after the coroutine's locals, such as a mutex guard, are gone.
    std::suspend_never final_suspend() noexcept {
      task.state_->wake_waiter();
      return {};
    }
    void return_value(T value) { task.state_->value.emplace(std::move(value)); }
    void unhandled_exception() { std::terminate(); }

    Task task;
  };

  // For a Task that no coroutine stands behind. Copies share the value.
  void resolve(T value) {
    state_->value.emplace(std::move(value));
    std::shared_ptr(state_)->wake_waiter();
  }

  // Calls back at once if the value is there.
  void then(std::function<void(T)> callback) const {
    if (await_ready()) return callback(await_resume());
    state_->waiter = [state = state_.get(), callback = std::move(callback)] { callback(std::move(*state->value)); };
  }

  [[nodiscard]] bool await_ready() const { return state_->value.has_value(); }
  void await_suspend(std::coroutine_handle<> waiter) const { state_->waiter = waiter; }
  T await_resume() const { return std::move(state_->value).value(); }

 private:
  struct State {
    void wake_waiter() {
      if (waiter) std::exchange(waiter, nullptr)();
    }

    std::optional<T> value;
    std::function<void()> waiter;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace tfaas
