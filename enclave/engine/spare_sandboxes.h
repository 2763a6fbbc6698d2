// Sandboxes that are made ahead, on a thread of their own, so that a cold start need not wait for an isolate. None has
// belonged to any function. Any thread may call take().
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "enclave/engine/v8_sandbox.h"

namespace tfaas::engine {

class SpareSandboxes {
 public:
  explicit SpareSandboxes(const Image& image) : image_(image) {}

  // Makes one itself if none is ready.
  std::unique_ptr<V8Sandbox> take(size_t memory_limit_bytes);

 private:
  void keep_filled(const std::stop_token& stop);

  const Image& image_;
  std::mutex mutex_;
  std::condition_variable_any taken_;
  std::deque<std::unique_ptr<V8Sandbox>> ready_;
  std::jthread maker_;  // From the first take(). Last, so that it stops first.
};

}  // namespace tfaas::engine
