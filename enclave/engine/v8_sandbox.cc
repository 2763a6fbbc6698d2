#include "enclave/engine/v8_sandbox.h"

#include <malloc.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "enclave/base/limits.h"
#include "enclave/engine/natives.h"
#include "enclave/engine/page_allocator.h"
#include "enclave/engine/values.h"
#include "enclave/platform/clock.h"

namespace tfaas::engine {
namespace {

constexpr uint32_t kSandboxSlot = 0;

// All that a thread needs to use an isolate that another thread may have used last.
struct Entered {
  explicit Entered(v8::Isolate* isolate) : locker(isolate), scope(isolate), handles(isolate) {}

  v8::Locker locker;
  v8::Isolate::Scope scope;
  v8::HandleScope handles;
};

v8::Isolate* allocate_isolate(MemoryAccount& account) {
  const MemoryAccount::Charging charging(&account);
  return v8::Isolate::Allocate();
}

bool is_answer(const Effect& effect) {
  return effect.id % 2 == 1 && (effect.kind == EffectKind::kEnd || effect.kind == EffectKind::kStartStream);
}

}  // namespace

V8Sandbox::V8Sandbox(const Image& image, size_t memory_limit_bytes)
    : image_(image), account_(MemoryAccount::open(memory_limit_bytes, health_)), isolate_(allocate_isolate(*account_)) {
  const MemoryAccount::Charging charging(account_.get());
  v8::Isolate::CreateParams parameters;
  parameters.snapshot_blob = &image.snapshot;
  parameters.external_references = native_addresses();
  parameters.array_buffer_allocator = &buffers_;
  parameters.allow_atomics_wait = false;
  parameters.constraints.set_max_old_generation_size_in_bytes(memory_limit_bytes);
  // The young generation starts small, and grows only for a function that needs it.
  parameters.constraints.set_initial_young_generation_size_in_bytes(768 * kKiB);
  parameters.constraints.set_max_young_generation_size_in_bytes(std::min(memory_limit_bytes * 3 / 8, 48 * kMiB));
  parameters.constraints.set_code_range_size_in_bytes(kCodeRangeBytes);
  isolate_->SetData(kSandboxSlot, this);
  v8::Isolate::Initialize(isolate_, parameters);
  optimiser_stack_.emplace(isolate_);

  const Entered entered(isolate_);
  watch_isolate();
  open_context();
}

void V8Sandbox::open_context() {
  const v8::Local<v8::Context> context = v8::Context::New(isolate_);
  context_.Reset(isolate_, context);
  for (size_t i = 0; i < hooks_.size(); ++i) {
    hooks_[i].Reset(isolate_, context->GetDataFromSnapshotOnce<v8::Function>(i).ToLocalChecked());
  }
}

size_t V8Sandbox::release() {
  if (isolate_ == nullptr) return account_->bytes();
  const size_t native_bytes = account_->bytes_outside_heap();
  {
    const Entered entered(isolate_);
    while (tasks_->take()) continue;
    for (auto& hook : hooks_) hook.Reset();
    context_.Reset();
    bundle_.release();
    resources_.clear();
  }
  // This finishes a collection that has begun, whose callbacks use the isolate.
  isolate_->Dispose();
  isolate_ = nullptr;
  // Small blocks would stay with glibc, where they count against no budget.
  if (native_bytes > 8 * kMiB && PageAllocator::shared().can_discard()) malloc_trim(0);
  return account_->bytes();
}

V8Sandbox* V8Sandbox::of(v8::Isolate* isolate) {
  return isolate != nullptr ? static_cast<V8Sandbox*>(isolate->GetData(kSandboxSlot)) : nullptr;
}

void V8Sandbox::watch_isolate() {
  isolate_->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  // With no listener, V8 prints an uncaught error's text, which would hand it to the host.
  isolate_->AddMessageListener([](v8::Local<v8::Message>, v8::Local<v8::Value>) {});
  isolate_->AddNearHeapLimitCallback(
      [](void* self, size_t limit_bytes, size_t) { return static_cast<V8Sandbox*>(self)->on_heap_limit(limit_bytes); },
      this);
  // If this handler returned, V8 would abort the process, and every other tenant with it.
  isolate_->SetOOMErrorHandler([](const char*, const v8::OOMDetails&) { park_or_abort(); });
  isolate_->AddGCEpilogueCallback(
      [](v8::Isolate* isolate, v8::GCType, v8::GCCallbackFlags) {
        of(isolate)->account_->live_heap_bytes = of(isolate)->used_heap_bytes();
      },
      v8::kGCTypeMarkSweepCompact);
  isolate_->SetPromiseRejectCallback([](v8::PromiseRejectMessage message) {
    const bool is_unhandled = message.GetEvent() == v8::kPromiseRejectWithNoHandler;
    if (!is_unhandled && message.GetEvent() != v8::kPromiseHandlerAddedAfterReject) return;
    v8::Isolate* isolate = v8::Isolate::GetCurrent();
    if (!of(isolate)->is_in_current_context()) return;
    std::array<v8::Local<v8::Value>, 3> arguments{message.GetPromise(), v8::Boolean::New(isolate, is_unhandled),
                                                  v8::Undefined(isolate)};
    if (is_unhandled) arguments[2] = message.GetValue();
    of(isolate)->saw_rejection_ = true;
    of(isolate)->call_hook(kOnRejection, arguments);
  });
}

void V8Sandbox::deliver(const Event& event, std::vector<Effect>& effects) {
  const MemoryAccount::Charging charging(account_.get());
  const Entered entered(isolate_);
  if (optimiser_stack_) optimiser_stack_->move_to_this_thread();
  const bool starts_call = event.kind == EventKind::kCall || event.kind == EventKind::kRequest;
  if (starts_call && std::exchange(is_context_used_, true) && function_->manifest.fresh_context()) {
    open_context();
    isolate_->ContextDisposedNotification(v8::ContextDependants::kNoDependants);
  }
  if (starts_call && function_->manifest.record()) {
    seed_ = event.seed;
    seeded_runs_.clear();
  }
  const v8::Context::Scope in_context(context_.Get(isolate_));
  now_ms_ = event.now_ms;
  outbox_.open(effects);
  is_paused_ = false;

  v8::Local<v8::Value> data;
  if (event.data_is_text) {
    data = to_v8(isolate_, event.data);
  } else if (!to_v8_bytes(isolate_, event.data).ToLocal(&data)) {
    return run_out_of_memory();
  }
  std::array<v8::Local<v8::Value>, 5> arguments{v8::Integer::New(isolate_, static_cast<int>(event.kind)),
                                                v8::Number::New(isolate_, static_cast<double>(event.id)),
                                                v8::Number::New(isolate_, event.number),
                                                latin1_to_v8(isolate_, event.text), data};
  call_hook(kOnEvent, arguments);
  run_until_idle();
  if (account_->refused_last_buffer()) run_out_of_memory();
  check_memory();
  if (!is_interrupted_ && std::ranges::any_of(effects, is_answer)) bundle_.on_answered();
}

// Each run has a stream of its own, as how much it draws for blinding depends on which threads used its key before.
std::optional<crypto::SeededRandom> V8Sandbox::seed_op(std::string_view name) {
  if (seed_.empty() || !is_in_current_context()) return std::nullopt;
  const std::string label = std::string(name) + " " + std::to_string(seeded_runs_[name]++);
  return std::optional<crypto::SeededRandom>(std::in_place, seed_, label);
}

void V8Sandbox::check_memory() {
  const size_t limit_bytes = account_->limit_bytes();
  if (account_->bytes() <= limit_bytes || is_interrupted_) return;
  if (used_heap_bytes() + account_->bytes_outside_heap() <= collect_at_bytes_) return;
  isolate_->MemoryPressureNotification(v8::MemoryPressureLevel::kCritical);
  const size_t live_bytes = used_heap_bytes() + account_->bytes_outside_heap();
  can_hold(live_bytes);
  // Close to its limit, a function must still get some work done between collections.
  collect_at_bytes_ = std::max(limit_bytes, live_bytes + (limit_bytes / 8));
}

size_t V8Sandbox::used_heap_bytes() const {
  v8::HeapStatistics heap;
  isolate_->GetHeapStatistics(&heap);
  return heap.used_heap_size();
}

bool V8Sandbox::can_hold(size_t size_bytes) {
  if (size_bytes > account_->limit_bytes()) run_out_of_memory();
  return size_bytes <= account_->limit_bytes();
}

void V8Sandbox::call_hook(Hook hook, std::span<v8::Local<v8::Value>> arguments) {
  if (is_interrupted_) return;
  const v8::TryCatch ignored(isolate_);
  std::ignore = hooks_[hook].Get(isolate_)->Call(context_.Get(isolate_), v8::Undefined(isolate_),
                                                 static_cast<int>(arguments.size()), arguments.data());
}

// V8 forgets an interruption once the stack has unwound, so each step asks our own flag first.
void V8Sandbox::run_until_idle() {
  while (!is_interrupted_) {
    isolate_->PerformMicrotaskCheckpoint();
    if (is_interrupted_) return;
    if (std::exchange(saw_rejection_, false)) {
      call_hook(kAfterRejections, {});
    } else if (const std::unique_ptr<v8::Task> task = tasks_->take()) {
      task->Run();
    } else {
      return;
    }
  }
}

void V8Sandbox::emit(Effect effect) {
  if (!outbox_.add(std::move(effect))) run_out_of_memory();
}

void V8Sandbox::interrupt() {
  is_interrupted_ = true;
  isolate_->TerminateExecution();
  resume();
}

void V8Sandbox::resume() {
  if (!is_paused_.exchange(false)) return;
  const std::scoped_lock lock(pause_mutex_);
  resumed_.notify_one();
}

void V8Sandbox::supervise(bool is_paused) {
  if (is_paused) is_paused_ = true;
  if (!is_paused) resume();
  const bool needs_interrupt = is_paused || account_->bytes() > account_->limit_bytes();
  if (!needs_interrupt || awaits_interrupt_.exchange(true)) return;
  isolate_->RequestInterrupt([](v8::Isolate* isolate, void*) { of(isolate)->on_interrupt(); }, nullptr);
}

// V8 holds no shared lock here, and allows a collection.
void V8Sandbox::on_interrupt() {
  check_memory();
  const ThreadCpuClock::Resting resting;
  std::unique_lock lock(pause_mutex_);
  resumed_.wait(lock, [this] { return !is_paused_ || is_interrupted_; });
  awaits_interrupt_ = false;
}

void V8Sandbox::run_out_of_memory() {
  health_ = Health::kOutOfMemory;
  interrupt();
}

// Lends room to unwind in. An allocation that is still too large ends in the handler that parks.
size_t V8Sandbox::on_heap_limit(size_t limit_bytes) {
  run_out_of_memory();
  return std::max(limit_bytes, (2 * account_->limit_bytes()) + (2 * kMaxValueBytes));
}

}  // namespace tfaas::engine
