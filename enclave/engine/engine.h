// The one interface between a function and the world. An event is all that it can observe, and an effect
// is all that it can cause. enclave/api/core/protocol.ts is the other side.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "enclave/base/bytes.h"
#include "enclave/registry/function.h"

namespace tfaas::engine {

enum class EventKind : uint8_t {
  kCall,    // text: the request id; data: the input.
  kWake,    // The time that kWakeAt asked for has come.
  kExpire,  // The call has run out of time, and has been answered.
};

struct Event {
  EventKind kind;
  uint64_t call = 0;
  std::string text;
  Bytes data;
  bool data_is_text = false;
  // What the function's clock reads until the next event.
  int64_t now_ms = 0;
};

enum class EffectKind : uint8_t {
  kReturn,       // data: the output, which is JSON if it is text.
  kThrow,        // text: the message; data: the stack.
  kRefuseInput,  // text: why the input is not JSON.
  kWakeAt,       // number: when the next timer is due, or -1 for never; call: whose it is.
};

// A function can forge any of these, so none may reach further than its own calls.
struct Effect {
  EffectKind kind;
  uint64_t call = 0;
  double number = 0;
  std::string text;
  Bytes data;
  bool data_is_text = false;
  // The data was past the limit for one value, and was left out.
  bool data_is_too_large = false;
};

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

  // Any thread may call these two. After an interruption, the sandbox is only fit to be destroyed.
  virtual void interrupt() = 0;
  [[nodiscard]] virtual Health health() const = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  // Any thread may call this. None of the function's code runs before the first event.
  virtual std::unique_ptr<Sandbox> create_sandbox(FunctionRef function) = 0;
};

// Once for each process.
std::unique_ptr<Engine> start_engine();

}  // namespace tfaas::engine
