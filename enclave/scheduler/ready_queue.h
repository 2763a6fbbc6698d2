// The instances that wait for a thread. The provider that has lately used the least CPU goes first, and among its
// functions the one that has. So a provider gains nothing by having many.
#pragma once

#include <algorithm>
#include <map>

#include "enclave/scheduler/pool.h"

namespace tfaas {

class ReadyQueue {
 public:
  explicit ReadyQueue(size_t max_turns) : max_turns_(max_turns) {}

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool can_pop() const { return next() != providers_.end(); }

  void push(const SlotRef& slot) {
    Provider& provider = *slot->pool->provider;
    if (provider.ready.empty()) providers_.emplace(provider.usage.rank(), &provider);
    provider.ready.emplace(slot->pool->usage.rank(), slot);
    ++size_;
  }

  // Begins a turn, which lasts until end_turn().
  SlotRef pop() {
    auto node = providers_.extract(next());
    Provider& provider = *node.mapped();
    SlotRef slot = std::move(provider.ready.extract(provider.ready.begin()).mapped());
    node.key() = provider.usage.rank();
    if (!provider.ready.empty()) providers_.insert(std::move(node));
    --size_;
    ++provider.turn_count;
    ++turn_count_;
    return slot;
  }

  void end_turn(const Slot& slot) {
    --slot.pool->provider->turn_count;
    --turn_count_;
  }

 private:
  static constexpr size_t kMaxStopping = 2;

  // A provider gets no more threads than are left free, so that it cannot take them all.
  [[nodiscard]] std::multimap<double, Provider*>::const_iterator next() const {
    return std::ranges::find_if(providers_, [&](const auto& entry) {
      return entry.second->turn_count < max_turns_ - turn_count_ && entry.second->stopping_count < kMaxStopping;
    });
  }

  size_t max_turns_;
  std::multimap<double, Provider*> providers_;
  size_t size_ = 0;
  size_t turn_count_ = 0;
};

}  // namespace tfaas
