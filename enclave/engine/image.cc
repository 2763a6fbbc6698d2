#include "enclave/engine/image.h"

#include <array>

#include "enclave/engine/natives.h"
#include "enclave/engine/v8_sandbox.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

// What nearly every fetch handler uses. Each costs every start of the enclave its compiling.
constexpr std::array kCachedModules{
    "serve/head-lines", "serve/pump",       "serve/request",        "serve/response",
    "web/http/body",    "web/http/content", "web/http/body-init",   "web/http/convert",
    "web/http/headers", "web/http/payload", "web/http/header-map",  "web/http/request",
    "web/http/wire",    "web/webidl",       "web/http/request-url", "web/http/response"};

v8::StartupData take_snapshot(const v8::Isolate::CreateParams& parameters) {
  v8::SnapshotCreator creator(parameters);
  v8::Isolate* isolate = creator.GetIsolate();
  {
    const v8::HandleScope handles(isolate);
    const v8::Local<v8::Context> context = v8::Context::New(isolate);
    const v8::Context::Scope entered(context);
    const v8::Local<v8::Object> natives = make_natives(context);
    v8::Local<v8::Value> argument = natives;
    compile_api_module(context, "bootstrap", nullptr)
        .ToLocalChecked()
        ->Call(context, v8::Undefined(isolate), 1, &argument)
        .ToLocalChecked();
    for (const char* hook : kHookNames)
      creator.AddData(context, natives->Get(context, to_v8(isolate, hook)).ToLocalChecked());
    creator.SetDefaultContext(context);
  }
  return creator.CreateBlob(v8::SnapshotCreator::FunctionCodeHandling::kKeep);
}

void cache_modules(v8::Isolate* isolate, Image& image) {
  const v8::Locker locker(isolate);
  const v8::Isolate::Scope scope(isolate);
  const v8::HandleScope handles(isolate);
  const v8::Local<v8::Context> context = v8::Context::New(isolate);
  const v8::Context::Scope entered(context);
  for (const char* name : kCachedModules)
    image.module_caches[name] = make_code_cache(compile_api_module(context, name, nullptr).ToLocalChecked());
}

}  // namespace

Image make_image() {
  const std::unique_ptr<v8::ArrayBuffer::Allocator> allocator(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator = allocator.get();
  parameters.external_references = native_addresses();
  Image image{take_snapshot(parameters)};

  // V8 takes a code cache only in an isolate that has the same snapshot.
  parameters.snapshot_blob = &image.snapshot;
  parameters.constraints.set_code_range_size_in_bytes(kCodeRangeBytes);
  v8::Isolate* isolate = v8::Isolate::New(parameters);
  cache_modules(isolate, image);
  isolate->Dispose();
  return image;
}

}  // namespace tfaas::engine
