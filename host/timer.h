#pragma once

#include <uv.h>

#include <functional>
#include <utility>

#include "host/uv_handle.h"

namespace tfaas::host {

class Timer {
 public:
  // `on_due` may destroy the timer.
  Timer(uv_loop_t& loop, std::function<void()> on_due)
      : on_due_(std::move(on_due)), handle_(loop, this, uv_timer_init) {}

  // Replaces any earlier start.
  void start(uint64_t delay_ms) {
    const auto call = [](uv_timer_t* handle) { std::function(owner_of<Timer>(handle)->on_due_)(); };
    uv_timer_start(handle_.get(), call, delay_ms, 0);
  }
  void stop() { uv_timer_stop(handle_.get()); }

 private:
  std::function<void()> on_due_;
  UvHandle<uv_timer_t> handle_;
};

}  // namespace tfaas::host
