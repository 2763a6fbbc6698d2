// Sandboxes that are made ahead, on a thread of their own, so that a cold start need not wait for one. None has
// belonged to any function. Any thread may call take().
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "enclave/base/limits.h"
#include "enclave/base/unlocked.h"

namespace tfaas::engine {

template <typename Sandbox>
class Spares {
 public:
  using Made = std::unique_ptr<Sandbox>;

  // `make` is given the memory limit.
  explicit Spares(std::function<Made(size_t)> make) : make_(std::move(make)) {}

  ~Spares() {
    if (!maker_.joinable()) return;
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    taken_.notify_one();
    maker_.join();
  }

  // Makes one itself if none is ready.
  Made take(size_t memory_limit_bytes) {
    Made spare = memory_limit_bytes == kLimitBytes ? take_ready() : nullptr;
    if (!spare) return make_(memory_limit_bytes);
    taken_.notify_one();
    return spare;
  }

 private:
  // A sandbox's limit is fixed as it is made, so spares are for the default `memoryMb` alone.
  static constexpr size_t kLimitBytes = 128 * kMiB;
  static constexpr size_t kCount = 3;

  Made take_ready() {
    const std::scoped_lock lock(mutex_);
    try {
      if (!maker_.joinable()) maker_ = std::thread(&Spares::keep_filled, this);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): cold starts are then only slower.
    }
    if (ready_.empty()) return nullptr;
    Made spare = std::move(ready_.front());
    ready_.pop_front();
    return spare;
  }

  void keep_filled() {
    std::unique_lock lock(mutex_);
    while (true) {
      taken_.wait(lock, [this] { return is_ending_ || ready_.size() < kCount; });
      if (is_ending_) return;
      Made made;
      {
        const Unlocked unlocked(lock);
        made = make_(kLimitBytes);
      }
      ready_.push_back(std::move(made));
    }
  }

  std::function<Made(size_t)> make_;
  std::mutex mutex_;
  std::condition_variable taken_;
  std::deque<Made> ready_;
  bool is_ending_ = false;
  std::thread maker_;  // From the first take().
};

}  // namespace tfaas::engine
