#pragma once

#include <array>
#include <atomic>
#include <span>

#include "enclave/engine/engine.h"
#include "enclave/engine/outbox.h"
#include "enclave/quickjs/brake.h"
#include "enclave/quickjs/bytecode.h"
#include "enclave/quickjs/heap.h"

namespace tfaas::quickjs {

// The functions that enclave/api/core/main.ts leaves on `natives` for the engine to call.
enum Hook : uint8_t { kOnEvent, kOnRejection, kAfterRejections, kExplainAbsence };
inline constexpr std::array kHookNames{"onEvent", "onRejection", "afterRejections", "explainAbsence"};

class Sandbox : public engine::Sandbox {
 public:
  Sandbox(const ApiBytecode& api, size_t memory_limit_bytes, std::atomic<size_t>& total_bytes);

  // Once, before the first event.
  void assign(FunctionRef function) { function_ = std::move(function); }

  static Sandbox& of(JSContext* context) { return *static_cast<Sandbox*>(JS_GetContextOpaque(context)); }

  void deliver(const engine::Event& event, std::vector<engine::Effect>& effects) override;
  void interrupt() override { brake_.stop(); }
  void supervise(bool is_paused) override { brake_.set_paused(is_paused); }
  std::vector<engine::Effect> take_logs() override { return outbox_.take_logs(); }
  [[nodiscard]] engine::Health health() const override { return health_; }
  [[nodiscard]] size_t memory_bytes() const override { return heap_.bytes(); }

  // For the natives, on the thread that is delivering. Any of them may throw Stop.
  void emit(engine::Effect effect);
  // Gives the bundle as a function, or an exception.
  JSValue compile_bundle();
  // Gives `undefined` if the hook throws.
  JSValue call_hook(Hook hook, std::span<JSValue> arguments);
  [[nodiscard]] const Heap& heap() const { return heap_; }
  [[nodiscard]] bool is_interrupted() const { return brake_.is_stopped(); }
  [[nodiscard]] const ApiBytecode& api() const { return api_; }
  [[nodiscard]] const Function& function() const { return *function_; }
  [[nodiscard]] int64_t now_ms() const { return now_ms_; }

 private:
  template <typename Work>
  void run(Work work);
  void open_runtime();
  void watch_rejections();
  void run_until_idle();

  const ApiBytecode& api_;
  FunctionRef function_;
  std::atomic<engine::Health> health_ = engine::Health::kWell;
  Brake brake_;
  Heap heap_;
  engine::Outbox outbox_;
  Bytes bundle_bytecode_;  // For `freshContext`, so that each call need not parse it again.
  bool is_runtime_used_ = false;
  int64_t now_ms_ = 0;

  // These last as long as the runtime.
  JSContext* context_ = nullptr;
  std::array<JSValue, kHookNames.size()> hooks_{};
  bool saw_rejection_ = false;
};

}  // namespace tfaas::quickjs
