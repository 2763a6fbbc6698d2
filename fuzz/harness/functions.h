// An engine without JavaScript. A function's name says what it does:
//
//   echo      reads its whole input, and returns it
//   pipe      streams its input back as it arrives
//   early     replies without reading
//   private   the same, but it is not public
//   forge     plays a hostile tenant: it emits whatever effects its input lists
#pragma once

#include "enclave/engine/engine.h"

namespace tfaas::fuzz {

// Only echo's responses have this header.
inline constexpr std::string_view kEchoHeader = "x-echo";

// One effect of an input for `forge`.
Bytes forged(engine::EffectKind kind, uint16_t number = 0, ByteView text = {});

class FakeEngine : public engine::Engine {
 public:
  [[nodiscard]] std::string_view name() const override { return "fake"; }
  std::unique_ptr<engine::Sandbox> create_sandbox(FunctionRef function, size_t memory_limit_bytes) override;
  [[nodiscard]] size_t memory_bytes() const override { return 0; }
  [[nodiscard]] size_t leaked_bytes() const override { return 0; }

  size_t sandbox_count = 0;
  bool has_run_private_function = false;
};

}  // namespace tfaas::fuzz
