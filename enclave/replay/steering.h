#pragma once

#include <optional>

#include "enclave/scheduler/witness.h"

namespace tfaas {

// Gives a call's context to its caller: each value of the input is an event, and each of the output its effects.
// The scheduler sees only a call that streams both ways, so no effect of the function's is ever carried out.
class Steering : public Witness {
 public:
  void before(engine::Event& event) override;
  void after(std::vector<engine::Effect>& effects) override;

 private:
  std::optional<engine::Event> take_event();

  uint64_t call_id_ = 0;
  Bytes input_;
  bool has_started_ = false;
  bool is_delivering_ = false;
  bool is_input_ended_ = false;
  bool is_malformed_ = false;
};

}  // namespace tfaas
