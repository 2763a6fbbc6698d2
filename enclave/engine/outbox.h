// Where a sandbox puts its effects. Any thread may take the logs; the rest is for the one that delivers.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "enclave/base/limits.h"
#include "enclave/engine/events.h"

namespace tfaas::engine {

class Outbox {
 public:
  explicit Outbox(size_t memory_limit_bytes) : limit_bytes_(memory_limit_bytes + kMaxValueBytes) {}

  // At the start of each delivery.
  void open(std::vector<Effect>& effects) {
    effects_ = &effects;
    bytes_ = 0;
  }

  // False if there is no room. Effects are held outside the heap, so a function could otherwise pile them up.
  [[nodiscard]] bool add(Effect effect) {
    bytes_ += sizeof effect + effect.text.size() + effect.data.size();
    if (bytes_ > limit_bytes_) return false;
    if (effect.kind != EffectKind::kLog) {
      effects_->push_back(std::move(effect));
      return true;
    }
    const std::scoped_lock lock(logs_mutex_);
    logs_.push_back(std::move(effect));
    has_logs_ = true;
    return true;
  }

  std::vector<Effect> take_logs() {
    if (!has_logs_) return {};
    const std::scoped_lock lock(logs_mutex_);
    has_logs_ = false;
    return std::exchange(logs_, {});
  }

 private:
  size_t limit_bytes_;
  std::vector<Effect>* effects_ = nullptr;
  size_t bytes_ = 0;
  std::mutex logs_mutex_;
  std::vector<Effect> logs_;
  std::atomic<bool> has_logs_ = false;
};

}  // namespace tfaas::engine
