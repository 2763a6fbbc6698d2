#include "enclave/engine/v8_platform.h"

#include <libplatform/libplatform.h>

#include <chrono>

#include "enclave/engine/page_allocator.h"
#include "enclave/engine/v8_sandbox.h"

namespace tfaas::engine {
namespace {

class ThreadlessPlatform : public v8::Platform {
 public:
  v8::PageAllocator* GetPageAllocator() override { return &PageAllocator::shared(); }
  int NumberOfWorkerThreads() override { return 0; }
  v8::TracingController* GetTracingController() override { return &no_tracing_; }

  std::shared_ptr<v8::TaskRunner> GetForegroundTaskRunner(v8::Isolate* isolate, v8::TaskPriority) override {
    const V8Sandbox* sandbox = V8Sandbox::of(isolate);
    // The isolate that makes the snapshot has no sandbox, and no use for its tasks.
    return sandbox != nullptr ? sandbox->tasks() : std::make_shared<TaskQueue>();
  }

  // Only V8's own heuristics read this one.
  double MonotonicallyIncreasingTime() override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  // `Date` reads this one. It stands still while JavaScript computes, so that a function cannot time its neighbours.
  double CurrentClockTimeMillis() override {
    const V8Sandbox* sandbox = V8Sandbox::of(v8::Isolate::TryGetCurrent());
    return sandbox != nullptr ? static_cast<double>(sandbox->now_ms()) : 0;
  }

 protected:
  std::unique_ptr<v8::JobHandle> CreateJobImpl(v8::TaskPriority priority, std::unique_ptr<v8::JobTask> task,
                                               const v8::SourceLocation&) override {
    return v8::platform::NewDefaultJobHandle(this, priority, std::move(task), 0);
  }

  // With --single-threaded, V8 waits for nothing that it posts here.
  void PostTaskOnWorkerThreadImpl(v8::TaskPriority, std::unique_ptr<v8::Task>, const v8::SourceLocation&) override {}
  void PostDelayedTaskOnWorkerThreadImpl(v8::TaskPriority, std::unique_ptr<v8::Task>, double,
                                         const v8::SourceLocation&) override {}

 private:
  v8::TracingController no_tracing_;
};

}  // namespace

std::unique_ptr<v8::Task> TaskQueue::take() {
  const std::scoped_lock lock(mutex_);
  if (tasks_.empty()) return nullptr;
  std::unique_ptr<v8::Task> task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

void TaskQueue::PostTaskImpl(std::unique_ptr<v8::Task> task, const v8::SourceLocation&) {
  // No thread may be parked while it holds this lock.
  const MemoryAccount::Charging to_enclave(nullptr);
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
}

void TaskQueue::PostNonNestableTaskImpl(std::unique_ptr<v8::Task> task, const v8::SourceLocation& location) {
  PostTaskImpl(std::move(task), location);
}

std::unique_ptr<v8::Platform> make_platform() { return std::make_unique<ThreadlessPlatform>(); }

}  // namespace tfaas::engine
