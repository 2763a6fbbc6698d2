#pragma once

#include <cstdint>
#include <deque>
#include <set>

#include "enclave/base/result.h"
#include "enclave/base/task.h"

namespace tfaas {

// Counts what is under way, so that one can wait for all of it while more goes on starting.
class Operations {
 public:
  // One operation, for a scope.
  class Scope {
   public:
    explicit Scope(Operations& all, size_t held_bytes = 0)
        : all_(all), number_(++all.last_number_), held_bytes_(held_bytes) {
      all_.open_.insert(number_);
      all_.held_bytes_ += held_bytes_;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      all_.open_.erase(number_);
      all_.held_bytes_ -= held_bytes_;
      all_.wake_waiters();
    }

   private:
    Operations& all_;
    uint64_t number_;
    size_t held_bytes_;
  };

  [[nodiscard]] size_t held_bytes() const { return held_bytes_; }

  // Done once all that have started by now are.
  Task<Ok> finish_started() {
    Task<Ok> done;
    waiters_.emplace_back(last_number_, done);
    wake_waiters();
    return done;
  }

 private:
  void wake_waiters() {
    while (!waiters_.empty() && (open_.empty() || *open_.begin() > waiters_.front().first)) {
      Task<Ok> done = waiters_.front().second;
      waiters_.pop_front();
      done.resolve({});
    }
  }

  uint64_t last_number_ = 0;
  size_t held_bytes_ = 0;
  std::set<uint64_t> open_;
  std::deque<std::pair<uint64_t, Task<Ok>>> waiters_;
};

}  // namespace tfaas
