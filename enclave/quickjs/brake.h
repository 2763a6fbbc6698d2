// How one thread pauses or stops the JavaScript that another runs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "enclave/base/limits.h"

namespace tfaas::quickjs {

// Past this, JavaScript gets a RangeError.
inline constexpr size_t kScriptStackBytes = kMiB;
// Past this, QuickJS has recursed without checking, and is stopped. A thread needs about 64 KiB more.
inline constexpr size_t kStackBytes = kScriptStackBytes + (256 * kKiB);

// Thrown through QuickJS's frames from wherever it happens to be. That leaves its runtime in no state at all, so it is
// never used again: all that it holds is in one Heap, which is freed whole. No function can catch this, and none of
// QuickJS's own code for running out of memory ever runs.
struct Stop {
  bool is_out_of_memory = false;
};

class Brake {
 public:
  // While this lives, the brake acts on this thread. Ask is_stopped() once it does.
  class Fitted {
   public:
    explicit Fitted(Brake& brake);
    Fitted(const Fitted&) = delete;
    Fitted& operator=(const Fitted&) = delete;
    ~Fitted();

   private:
    Brake& brake_;
  };

  // Any thread may call these three.
  void stop();
  void set_paused(bool is_paused);
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }

  // Waits while paused, and throws Stop if stopped.
  void attend();

 private:
  void set_wanted(bool is_wanted);

  std::mutex mutex_;
  std::condition_variable resumed_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<bool> is_paused_ = false;
  int* is_wanted_ = nullptr;  // The running thread's.
};

}  // namespace tfaas::quickjs
