// The scheduler's records: a provider has a pool for each function version in use, and a pool has a slot for
// each instance. All are used under the enclave's lock.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "enclave/engine/engine.h"
#include "enclave/scheduler/allowance.h"
#include "enclave/scheduler/instance.h"
#include "enclave/scheduler/pressure.h"
#include "enclave/scheduler/usage.h"

namespace tfaas {

struct Pool;
struct Slot;
using PoolRef = std::shared_ptr<Pool>;
using SlotRef = std::shared_ptr<Slot>;

struct Provider {
  std::shared_ptr<Allowance> allowance;
  Usage usage;
  size_t turn_count = 0;                 // Threads that are running its functions.
  size_t stopping_count = 0;             // As in Pool.
  std::multimap<double, SlotRef> ready;  // By their functions' usage.
};

struct Pool {
  FunctionRef function;
  Bytes tag;  // See HoldBacks.
  std::shared_ptr<Provider> provider;
  std::shared_ptr<Allowance> allowance;
  Usage usage;
  CallQueue waiting;
  Pressure pressure;
  std::vector<SlotRef> slots;  // The first gets calls first, so that the others fall idle.
  // Closed slots whose threads have yet to stop. These cannot be paused, so they must not pile up.
  size_t stopping_count = 0;
  bool is_retired = false;
  bool is_suspended = false;
  bool has_made_code_cache = false;
  std::optional<std::multimap<Time, PoolRef>::iterator> alarm;

  void charge(Duration cpu_time, Time now) {
    usage.charge(cpu_time, now);
    provider->usage.charge(cpu_time, now);
  }
};

struct Slot {
  enum class State : uint8_t { kResting, kReady, kRunning, kClosed };

  Slot(PoolRef owner, Network& network)
      : pool(std::move(owner)), instance(pool->function, pool->waiting, pool->allowance, network) {}

  [[nodiscard]] bool is_idle() const { return state == State::kResting && !instance.has_calls(); }

  const PoolRef pool;
  Instance instance;
  std::unique_ptr<engine::Sandbox> sandbox;  // From its first turn.
  State state = State::kResting;
  bool is_stopping = false;
  bool has_had_receipts = false;
  Time last_used;
  std::list<Slot*>::iterator place;  // In Residents.
};

}  // namespace tfaas
