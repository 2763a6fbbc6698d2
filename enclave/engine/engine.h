// What the scheduler needs from a JavaScript engine.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "enclave/base/limits.h"
#include "enclave/engine/events.h"
#include "enclave/platform/capacity.h"
#include "enclave/registry/function.h"

namespace tfaas::engine {

// The addresses that a sandbox takes before it holds anything: for V8, its code range and its table of functions.
inline constexpr size_t kSandboxAddressBytes = 384 * kMiB;

enum class Health : uint8_t {
  kWell,
  kOutOfMemory,
  // Out of memory, at a point where the engine cannot unwind. deliver() will never return.
  kParked,
};

// One function's heap and globals. It may move between threads, but is used by one at a time.
class Sandbox {
 public:
  virtual ~Sandbox() = default;

  // Runs JavaScript until it has nothing more to do.
  virtual void deliver(const Event& event, std::vector<Effect>& effects) = 0;

  // Before the first event: what a sandbox of this very version made, or null.
  virtual void use_code_cache(const CodeCache& /*cache*/) {}
  // Null unless it has made one since this was last called. It is no effect, as a function can forge those.
  virtual CodeCache take_code_cache() { return nullptr; }

  // Frees all that it can, and gives the bytes that it leaves behind. It is then only fit to be destroyed.
  virtual size_t release() { return 0; }

  // Any thread may call the rest. After an interruption, the sandbox is only fit to be destroyed.
  virtual void interrupt() = 0;
  // For the watchdog, at each tick while deliver() runs. A paused sandbox soon stops using its core.
  virtual void supervise(bool is_paused) = 0;
  // The kLog effects so far. They are kept apart, as a delivery that is ended may never return.
  virtual std::vector<Effect> take_logs() { return {}; }
  [[nodiscard]] virtual Health health() const = 0;
  [[nodiscard]] virtual size_t memory_bytes() const = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  // At a deploy. Fails if the config asks for what this engine's enclave lacks.
  [[nodiscard]] virtual Result<> check_config(const proto::Manifest&) const { return Ok{}; }
  // Any thread may call these. None of the function's code runs before the first event.
  virtual std::unique_ptr<Sandbox> create_sandbox(FunctionRef function, size_t memory_limit_bytes) = 0;
  // Of the whole enclave, and the part of that which sandboxes have left behind.
  [[nodiscard]] virtual size_t memory_bytes() const = 0;
  [[nodiscard]] virtual size_t leaked_bytes() const = 0;
};

// Once for each process.
std::unique_ptr<Engine> start_engine(const Capacity& capacity);

}  // namespace tfaas::engine
