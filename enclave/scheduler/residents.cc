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
constexpr size_t kSmallBytes = 8 * kMiB;
constexpr std::chrono::milliseconds kInUseFor(500);
// Whoever is first to use a locale or a cipher fills caches that all then share.
constexpr size_t kMostInnocentLeakBytes = 16 * kMiB;

size_t memory_of(const Slot* slot) { return slot != nullptr && slot->sandbox ? slot->sandbox->memory_bytes() : 0; }

}  // namespace

// Half of the addresses are left for what sandboxes go on to hold.
Residents::Residents(const engine::Engine& engine, size_t address_bytes)
    : engine_(engine), max_instances_(std::min(kMaxInstances, address_bytes / 2 / engine::kSandboxAddressBytes)) {}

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
bool Residents::is_crowded() const { return used_bytes() > budget_bytes / 5 * 4 || slots_.size() > max_instances_; }

// While a few large instances crowd the enclave, a small one in use would start afresh for each call, and free little.
Slot* Residents::next_to_evict(Time now) const {
  const auto is_small_and_in_use = [&](const Slot* slot) {
    return now - slot->last_used < kInUseFor && memory_of(slot) <= kSmallBytes;
  };
  const auto idle = std::ranges::find_if(slots_, &Slot::is_idle);
  if (idle == slots_.end()) return nullptr;
  const auto worthy =
      std::find_if(idle, slots_.end(), [&](Slot* slot) { return slot->is_idle() && !is_small_and_in_use(slot); });
  if (worthy != slots_.end()) return *worthy;
  const bool has_no_choice =
      slots_.size() > max_instances_ || (used_bytes() > budget_bytes && memory_of(largest()) <= kSmallBytes);
  return has_no_choice ? *idle : nullptr;
}

Slot* Residents::largest() const {
  const auto found = std::ranges::max_element(slots_, {}, memory_of);
  return found == slots_.end() || memory_of(*found) == 0 ? nullptr : *found;
}

}  // namespace tfaas
