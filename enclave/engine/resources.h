#pragma once

#include <v8.h>

#include <memory>
#include <unordered_map>

#include "enclave/ops/op.h"

namespace tfaas::engine {

// The native objects that one isolate holds handles to.
class Resources {
 public:
  explicit Resources(v8::Isolate* isolate) : isolate_(isolate) {}

  v8::Local<v8::Value> hold(std::unique_ptr<ops::Resource> resource);
  // Null unless the value is one of this isolate's handles.
  ops::Resource* find(v8::Local<v8::Value> handle) const;
  // Before the isolate is disposed of.
  void clear() { held_ = decltype(held_)(); }

 private:
  struct Held {
    Resources& owner;
    std::unique_ptr<ops::Resource> resource;
    v8::Global<v8::External> handle;
  };

  v8::Isolate* isolate_;
  std::unordered_map<const void*, std::unique_ptr<Held>> held_;
};

}  // namespace tfaas::engine
