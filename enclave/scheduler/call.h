#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "enclave/base/result.h"
#include "enclave/platform/clock.h"
#include "enclave/registry/function.h"

namespace tfaas {

// An input or an output.
struct Value {
  Bytes bytes;
  bool is_json = true;
};

struct Call;

// Whoever waits for a call.
class Responder {
 public:
  virtual ~Responder() = default;
  // The function is known, and the caller may call it. Only now is the input worth buffering.
  virtual void on_admitted(Call& call) = 0;
  // Once for each call, whether it was admitted or not.
  virtual void on_result(Call& call, Result<Value> result) = 0;
};

struct Call {
  void finish(Result<Value> result) {
    if (Responder* waiting = std::exchange(responder, nullptr)) waiting->on_result(*this, std::move(result));
  }

  // Null once it has had its result. A responder that goes away first clears it.
  Responder* responder = nullptr;
  uint32_t stream = 0;  // The responder's own name for the call.
  std::string request_id;
  FunctionRef function;
  bool is_by_owner = false;
  Value input;

  // The scheduler's.
  uint64_t id = 0;  // 0 until it starts.
  Time deadline;
  Duration cpu_used{};
};

using CallRef = std::shared_ptr<Call>;

}  // namespace tfaas
