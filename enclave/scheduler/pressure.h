// When a function needs another instance. This is the mu of "Trust More, Serverless" (Brenner and Kapitza, 2019):
// its requests in a stretch of time, divided by those that had to wait.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "enclave/platform/clock.h"

namespace tfaas {

class Pressure {
 public:
  void on_request() {
    ++requests_;
    ++unseen_;
  }

  // These calls are queued, and no instance is free for them. Each counts once.
  void on_waiting(size_t count, Time now) {
    if (now > window_end_ + (3 * kWindow)) {
      window_end_ = now + kWindow;
      requests_ = unseen_ = count;
      waits_ = 0;
    }
    waits_ += std::min(std::exchange(unseen_, 0), count);
  }

  // Gives one verdict for each window, so that a new instance has time to help before there is another.
  bool take_verdict(Time now) {
    if (now < window_end_) return false;
    window_end_ = {};
    return requests_ < kLeastMu * waits_;
  }

  [[nodiscard]] Time window_end() const { return window_end_; }

 private:
  // Long enough that a burst of quick calls is over first.
  static constexpr std::chrono::milliseconds kWindow{50};
  static constexpr size_t kLeastMu = 4;

  Time window_end_;
  size_t requests_ = 0;
  size_t waits_ = 0;
  size_t unseen_ = 0;
};

}  // namespace tfaas
