#include "enclave/scheduler/residents.h"

#include <algorithm>

#include "enclave/base/unlocked.h"

namespace tfaas {
namespace {

// What the engine does not count: the program itself, threads' stacks, and each isolate's own tables.
constexpr size_t kProgramBytes = 64 * kMiB;
constexpr size_t kInstanceBytes = 64 * kKiB;
// Each takes up to 19 of the 65,530 mappings that Linux allows a process.
constexpr size_t kMaxInstances = 2500;
// Whoever is first to use a locale or a cipher fills caches that all then share.
constexpr size_t kMostInnocentLeakBytes = 16 * kMiB;

size_t memory_of(const Slot* slot) { return slot->sandbox ? slot->sandbox->memory_bytes() : 0; }

}  // namespace

void Residents::discard(Slot& slot) {
  const size_t size_bytes = slot.sandbox->memory_bytes();
  discarded_bytes_ += size_bytes;
  discarded_.push_back({std::move(slot.sandbox), size_bytes, slot.pool});
}

PoolRef Residents::free_one(std::unique_lock<std::mutex>& lock) {
  Discarded first = std::move(discarded_.front());
  discarded_.pop_front();
  size_t leaked_bytes = 0;
  ++freeing_count_;
  {
    const Unlocked unlocked(lock);
    leaked_bytes = first.sandbox->release();
    first.sandbox.reset();
  }
  --freeing_count_;
  discarded_bytes_ -= first.size_bytes;
  return leaked_bytes > kMostInnocentLeakBytes ? std::move(first.pool) : nullptr;
}

size_t Residents::used_bytes() const {
  const size_t counted_bytes = engine_.memory_bytes();
  return kProgramBytes + (slots_.size() * kInstanceBytes) + counted_bytes - std::min(counted_bytes, discarded_bytes_);
}

// Idle instances go well before the budget is reached, which leaves room for busy ones to grow.
bool Residents::is_crowded() const { return used_bytes() > budget_bytes / 5 * 4 || slots_.size() > kMaxInstances; }

Slot* Residents::longest_idle() const {
  const auto found = std::ranges::find_if(slots_, &Slot::is_idle);
  return found == slots_.end() ? nullptr : *found;
}

Slot* Residents::largest() const {
  const auto found = std::ranges::max_element(slots_, {}, memory_of);
  return found == slots_.end() || memory_of(*found) == 0 ? nullptr : *found;
}

}  // namespace tfaas
