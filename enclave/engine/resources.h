#pragma once

#include <v8.h>

#include <memory>
#include <unordered_map>

#include "enclave/engine/buffer_allocator.h"
#include "enclave/ops/op.h"

namespace tfaas::engine {

// The native objects that one isolate holds handles to. They share the limit of its array buffers.
class Resources {
 public:
  Resources(v8::Isolate* isolate, BufferAllocator& budget) : isolate_(isolate), budget_(budget) {}

  // Empty if the function has no room for it.
  v8::MaybeLocal<v8::Value> hold(std::unique_ptr<ops::Resource> resource);
  // Null unless the value is one of this isolate's handles.
  ops::Resource* find(v8::Local<v8::Value> handle) const;
  // Before the isolate is disposed of.
  void clear() { held_.clear(); }

 private:
  struct Held {
    Resources& owner;
    std::unique_ptr<ops::Resource> resource;
    size_t size_bytes;
    v8::Global<v8::External> handle;
  };

  v8::Isolate* isolate_;
  BufferAllocator& budget_;
  std::unordered_map<const void*, std::unique_ptr<Held>> held_;
};

}  // namespace tfaas::engine
