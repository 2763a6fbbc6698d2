#pragma once

#include <v8.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "enclave/crypto/seeded_random.h"
#include "enclave/engine/buffer_allocator.h"
#include "enclave/engine/compiler.h"
#include "enclave/engine/engine.h"
#include "enclave/engine/optimiser_stack.h"
#include "enclave/engine/outbox.h"
#include "enclave/engine/resources.h"
#include "enclave/engine/v8_platform.h"

namespace tfaas::engine {

inline constexpr size_t kCodeRangeBytes = 64 * kMiB;

// The functions that enclave/api/core/main.ts leaves on `natives` for the engine to call.
enum Hook : uint8_t { kOnEvent, kOnRejection, kAfterRejections };
inline constexpr std::array kHookNames{"onEvent", "onRejection", "afterRejections"};

class V8Sandbox : public Sandbox {
 public:
  V8Sandbox(const Image& image, size_t memory_limit_bytes);
  ~V8Sandbox() override { V8Sandbox::release(); }

  // Null for no isolate, and for the one that makes the snapshot.
  static V8Sandbox* of(v8::Isolate* isolate);

  // Once, before the first event.
  void assign(FunctionRef function) { function_ = std::move(function); }
  void deliver(const Event& event, std::vector<Effect>& effects) override;
  void use_code_cache(const CodeCache& cache) override { bundle_.use(cache); }
  CodeCache take_code_cache() override { return bundle_.take_made(); }
  size_t release() override;
  void interrupt() override;
  void supervise(bool is_paused) override;
  std::vector<Effect> take_logs() override { return outbox_.take_logs(); }
  [[nodiscard]] Health health() const override { return health_; }
  [[nodiscard]] size_t memory_bytes() const override { return account_->bytes(); }

  // For the natives and the platform, on the thread that is delivering.
  void emit(Effect effect);
  v8::MaybeLocal<v8::Function> compile_bundle() {
    return bundle_.compile(isolate_->GetCurrentContext(), function_->code);
  }
  // Ends the sandbox if not.
  bool can_hold(size_t size_bytes);
  // Ends the sandbox if it is past its limit, even after a collection.
  void check_memory();
  [[nodiscard]] bool is_in_current_context() const { return context_ == isolate_->GetCurrentContext(); }
  [[nodiscard]] bool is_interrupted() const { return is_interrupted_; }
  // For one run of a random op. Nothing unless the call is recorded.
  std::optional<crypto::SeededRandom> seed_op(std::string_view name);
  Resources& resources() { return resources_; }
  [[nodiscard]] const Function& function() const { return *function_; }
  [[nodiscard]] const Image& image() const { return image_; }
  [[nodiscard]] int64_t now_ms() const { return now_ms_; }
  [[nodiscard]] std::shared_ptr<TaskQueue> tasks() const { return tasks_; }

 private:
  void watch_isolate();
  void open_context();
  void call_hook(Hook hook, std::span<v8::Local<v8::Value>> arguments);
  void run_until_idle();
  void on_interrupt();
  void resume();
  [[nodiscard]] size_t used_heap_bytes() const;
  void run_out_of_memory();
  size_t on_heap_limit(size_t limit_bytes);

  const Image& image_;
  FunctionRef function_;
  std::atomic<Health> health_ = Health::kWell;
  MemoryAccount::Owner account_;
  BufferAllocator buffers_{*account_};
  // Past this, it is worth a collection to see what is alive.
  size_t collect_at_bytes_ = account_->limit_bytes();
  std::shared_ptr<TaskQueue> tasks_ = std::make_shared<TaskQueue>();
  v8::Isolate* isolate_;
  std::optional<OptimiserStack> optimiser_stack_;  // Once the isolate is made.
  Resources resources_{isolate_};
  v8::Global<v8::Context> context_;
  BundleCompiler bundle_;
  std::array<v8::Global<v8::Function>, kHookNames.size()> hooks_;

  std::atomic<bool> is_interrupted_ = false;
  // Not atomic::wait, which yields first: a thread that yields stays in line for a core.
  std::mutex pause_mutex_;
  std::condition_variable resumed_;
  std::atomic<bool> is_paused_ = false;
  std::atomic<bool> awaits_interrupt_ = false;
  bool is_context_used_ = false;
  int64_t now_ms_ = 0;
  Bytes seed_;
  std::map<std::string_view, uint64_t> seeded_runs_;  // In this call, by op.
  bool saw_rejection_ = false;
  Outbox outbox_{account_->limit_bytes()};
};

}  // namespace tfaas::engine
