// The instances that hold memory, from the least recently used, and the budget that they share.
#pragma once

#include <deque>
#include <list>
#include <mutex>

#include "enclave/scheduler/pool.h"

namespace tfaas {

class Residents {
 public:
  Residents(const engine::Engine& engine, size_t address_bytes);

  void add(Slot& slot) { slot.place = slots_.insert(slots_.end(), &slot); }
  void touch(Slot& slot) { slots_.splice(slots_.end(), slots_, slot.place); }
  void remove(Slot& slot) { slots_.erase(slot.place); }
  [[nodiscard]] const std::list<Slot*>& slots() const { return slots_; }

  // Freeing a sandbox takes too long to do under the lock, so a worker comes for it.
  void discard(Slot& slot);
  [[nodiscard]] size_t discarded_count() const { return discarded_.size(); }
  [[nodiscard]] size_t freeing_count() const { return freeing_count_; }
  // Gives its pool if it left much behind, and else null.
  PoolRef free_one(std::unique_lock<std::mutex>& lock);

  // Less what is about to be freed.
  [[nodiscard]] size_t used_bytes() const;
  [[nodiscard]] bool is_crowded() const;
  // The longest idle that is worth evicting. Both give null if there is none.
  [[nodiscard]] Slot* next_to_evict(Time now) const;
  [[nodiscard]] Slot* largest() const;

  size_t budget_bytes = 0;

 private:
  struct Discarded {
    std::unique_ptr<engine::Sandbox> sandbox;
    size_t size_bytes;
    PoolRef pool;
  };

  const engine::Engine& engine_;
  size_t max_instances_;
  std::list<Slot*> slots_;
  std::deque<Discarded> discarded_;
  size_t discarded_bytes_ = 0;
  size_t freeing_count_ = 0;
};

}  // namespace tfaas
