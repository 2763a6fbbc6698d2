#include <v8.h>

#include <algorithm>

#include "enclave/crypto/symmetric.h"
#include "enclave/engine/engine.h"
#include "enclave/engine/natives.h"
#include "enclave/engine/v8_platform.h"
#include "enclave/engine/v8_sandbox.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

constexpr const char* kFlags =
    // All of a function's work, compiling and collecting too, happens on its own thread and its own bill.
    "--single-threaded --no-wasm-async-compilation "
    // Both would post work for later, and nothing runs an idle isolate.
    "--no-memory-reducer --no-incremental-marking-task "
    // The cache is keyed by source text, which would keep an eval's text alive and uncounted.
    "--no-compilation-cache";

bool fill_with_entropy(unsigned char* buffer, size_t length) {
  const Bytes bytes = crypto::random_bytes(length);
  std::copy(bytes.begin(), bytes.end(), buffer);
  return true;
}

// Made at each start rather than shipped, so that the only input is the measured source. No tenant's
// code has run by then.
v8::StartupData take_snapshot() {
  const std::unique_ptr<v8::ArrayBuffer::Allocator> allocator(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator = allocator.get();
  parameters.external_references = native_addresses();
  v8::SnapshotCreator creator(parameters);
  v8::Isolate* isolate = creator.GetIsolate();
  {
    const v8::HandleScope handles(isolate);
    const v8::Local<v8::Context> context = v8::Context::New(isolate);
    const v8::Context::Scope entered(context);
    const v8::Local<v8::Object> natives = make_natives(context);
    v8::Local<v8::Value> argument = natives;
    compile_api_module(context, "bootstrap")
        .ToLocalChecked()
        ->Call(context, v8::Undefined(isolate), 1, &argument)
        .ToLocalChecked();
    for (const char* hook : kHookNames)
      creator.AddData(context, natives->Get(context, to_v8(isolate, hook)).ToLocalChecked());
    creator.SetDefaultContext(context);
  }
  return creator.CreateBlob(v8::SnapshotCreator::FunctionCodeHandling::kKeep);
}

class V8Engine : public Engine {
 public:
  V8Engine() {
    v8::V8::SetFlagsFromString(kFlags);
    v8::V8::SetEntropySource(fill_with_entropy);
    v8::V8::InitializePlatform(platform_.get());
    v8::V8::Initialize();
    snapshot_ = take_snapshot();
  }

  [[nodiscard]] std::string_view name() const override { return "v8"; }
  std::unique_ptr<Sandbox> create_sandbox(FunctionRef function) override {
    return std::make_unique<V8Sandbox>(snapshot_, std::move(function));
  }

 private:
  std::unique_ptr<v8::Platform> platform_ = make_platform();
  v8::StartupData snapshot_{};
};

}  // namespace

std::unique_ptr<Engine> start_engine() { return std::make_unique<V8Engine>(); }

}  // namespace tfaas::engine
