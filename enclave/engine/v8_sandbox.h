#pragma once

#include <v8.h>

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "enclave/engine/buffer_allocator.h"
#include "enclave/engine/engine.h"
#include "enclave/engine/resources.h"
#include "enclave/engine/v8_platform.h"

namespace tfaas::engine {

// The functions that enclave/api/core/main.ts leaves on `natives` for the engine to call.
enum Hook : uint8_t { kOnEvent, kOnRejection, kAfterRejections };
inline constexpr std::array kHookNames{"onEvent", "onRejection", "afterRejections"};

class V8Sandbox : public Sandbox {
 public:
  V8Sandbox(const v8::StartupData& snapshot, FunctionRef function);
  ~V8Sandbox() override;

  // Null for no isolate, and for the one that makes the snapshot.
  static V8Sandbox* of(v8::Isolate* isolate);

  void deliver(const Event& event, std::vector<Effect>& effects) override;
  void interrupt() override;
  [[nodiscard]] Health health() const override { return health_; }

  // For the natives and the platform, on the thread that is delivering.
  void emit(Effect effect);
  // Ends the sandbox if not.
  bool can_hold(size_t size_bytes);
  [[nodiscard]] bool is_interrupted() const { return is_interrupted_; }
  Resources& resources() { return resources_; }
  [[nodiscard]] const Function& function() const { return *function_; }
  [[nodiscard]] int64_t now_ms() const { return now_ms_; }
  [[nodiscard]] std::shared_ptr<TaskQueue> tasks() const { return tasks_; }

 private:
  void watch_isolate();
  void call_hook(Hook hook, std::span<v8::Local<v8::Value>> arguments);
  void run_until_idle();
  void check_heap_size();
  void run_out_of_memory();
  size_t on_heap_limit(size_t limit_bytes);

  FunctionRef function_;
  size_t memory_limit_bytes_;
  BufferAllocator buffers_{memory_limit_bytes_};
  std::shared_ptr<TaskQueue> tasks_ = std::make_shared<TaskQueue>();
  v8::Isolate* isolate_ = v8::Isolate::Allocate();
  Resources resources_{isolate_, buffers_};
  v8::Global<v8::Context> context_;
  std::array<v8::Global<v8::Function>, kHookNames.size()> hooks_;

  std::atomic<Health> health_ = Health::kWell;
  std::atomic<bool> is_interrupted_ = false;
  int64_t now_ms_ = 0;
  bool saw_rejection_ = false;
  std::vector<Effect>* effects_ = nullptr;
  size_t effect_bytes_ = 0;
};

}  // namespace tfaas::engine
