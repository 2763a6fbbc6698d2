#include "enclave/engine/spare_sandboxes.h"

#include <functional>
#include <system_error>

#include "enclave/base/unlocked.h"

namespace tfaas::engine {
namespace {

// V8 fixes a heap's limits as it makes the isolate, so spares are for the default `memoryMb` alone.
constexpr size_t kSpareLimitBytes = 128 * kMiB;
constexpr size_t kSpareCount = 3;

}  // namespace

std::unique_ptr<V8Sandbox> SpareSandboxes::take(size_t memory_limit_bytes) {
  std::unique_ptr<V8Sandbox> spare;
  if (memory_limit_bytes == kSpareLimitBytes) {
    const std::scoped_lock lock(mutex_);
    if (!ready_.empty()) {
      spare = std::move(ready_.front());
      ready_.pop_front();
    }
    try {
      if (!maker_.joinable()) maker_ = std::jthread(std::bind_front(&SpareSandboxes::keep_filled, this));
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): cold starts are then only slower.
    }
  }
  if (!spare) return std::make_unique<V8Sandbox>(image_, memory_limit_bytes);
  taken_.notify_one();
  return spare;
}

void SpareSandboxes::keep_filled(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (taken_.wait(lock, stop, [this] { return ready_.size() < kSpareCount; })) {
    std::unique_ptr<V8Sandbox> made;
    {
      const Unlocked unlocked(lock);
      made = std::make_unique<V8Sandbox>(image_, kSpareLimitBytes);
    }
    ready_.push_back(std::move(made));
  }
}

}  // namespace tfaas::engine
