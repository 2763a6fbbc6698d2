// V8's optimiser checks its depth against the stack of the thread that made the isolate, and a Locker does not change
// that. On a thread whose stack lies lower, it thinks that it has overflowed, and inlines no call, which can halve a
// function's speed. On one whose stack lies higher, it never stops, and a function can crash the process.
//
// V8 has no API for that limit, so this writes it. The offsets are those of the locked libnode.
#pragma once

#include <v8.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace tfaas::engine {

class OptimiserStack {
 public:
  // On the thread that has just made the isolate, where both limits still agree. A V8 that is laid out in another way
  // thus stops at its first isolate, and has nothing written to it.
  explicit OptimiserStack(v8::Isolate* isolate)
      : isolate_(reinterpret_cast<char*>(isolate)), local_isolate_(pointer_at(isolate_ + kLocalIsolateAt)) {
    if (local_isolate_ == nullptr || pointer_at(local_isolate_ + kOwnerAt) != isolate_ ||
        pointer_at(local_isolate_ + kOptimiserLimitAt) != pointer_at(isolate_ + kThreadLimitAt)) {
      std::abort();
    }
  }

  // With the isolate locked.
  void move_to_this_thread() const {
    std::memcpy(local_isolate_ + kOptimiserLimitAt, isolate_ + kThreadLimitAt, sizeof(uintptr_t));
  }

 private:
  // Isolate::main_thread_local_isolate_, and the real limit of its StackGuard.
  static constexpr size_t kLocalIsolateAt = 0xfed8;
  static constexpr size_t kThreadLimitAt = 0x10;
  // LocalIsolate::isolate_ and stack_limit_.
  static constexpr size_t kOwnerAt = 0x7b0;
  static constexpr size_t kOptimiserLimitAt = 0x7c8;

  static char* pointer_at(const char* place) {
    char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), place, sizeof pointer);
    return pointer;
  }

  char* isolate_;
  char* local_isolate_;
};

}  // namespace tfaas::engine
