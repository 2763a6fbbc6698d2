#pragma once

#include <vector>

#include "enclave/base/result.h"
#include "enclave/engine/events.h"

namespace tfaas {

// Stands between a call and the context that it has to itself, and may change what passes. See enclave/replay/.
// Runs under the enclave's lock.
class Witness {
 public:
  virtual ~Witness() = default;

  virtual void before(engine::Event& event) = 0;
  // Not for a delivery that was ended.
  virtual void after(std::vector<engine::Effect>& effects) = 0;
  // Null for an output. Only the first is the caller's.
  virtual void on_result(const Failure* /*failure*/) {}
  // The call has left its instance.
  virtual void on_end() {}
};

}  // namespace tfaas
