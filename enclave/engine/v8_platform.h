#pragma once

#include <v8-platform.h>

#include <deque>
#include <memory>
#include <mutex>

namespace tfaas::engine {

// The work that V8 posts for one isolate's own thread, which runs it after each event.
class TaskQueue : public v8::TaskRunner {
 public:
  // Null if there is none.
  std::unique_ptr<v8::Task> take();

  bool IdleTasksEnabled() override { return false; }
  [[nodiscard]] bool NonNestableTasksEnabled() const override { return true; }

 protected:
  // Delayed tasks are dropped: those that remain under our flags only tune the heap.
  void PostTaskImpl(std::unique_ptr<v8::Task> task, const v8::SourceLocation& location) override;
  void PostNonNestableTaskImpl(std::unique_ptr<v8::Task> task, const v8::SourceLocation& location) override;

 private:
  std::mutex mutex_;  // The WebAssembly engine is shared, and posts from other isolates' threads.
  std::deque<std::unique_ptr<v8::Task>> tasks_;
};

// It has no threads, and its wall clock is that of the event being delivered.
std::unique_ptr<v8::Platform> make_platform();

}  // namespace tfaas::engine
