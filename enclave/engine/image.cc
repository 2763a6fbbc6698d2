#include "enclave/engine/image.h"

#include <array>
#include <cstring>

#include "enclave/crypto/symmetric.h"
#include "enclave/engine/natives.h"
#include "enclave/engine/v8_sandbox.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

// What nearly every fetch handler uses. Each costs every start of the enclave its compiling.
constexpr std::array kCachedModules{
    "serve/head-lines",    "serve/pump",         "serve/request",    "serve/response",   "web/http/body",
    "web/http/content",    "web/http/body-init", "web/http/convert", "web/http/headers", "web/http/payload",
    "web/http/header-map", "web/http/request",   "web/http/wire",    "web/webidl",       "web/http/request-url",
    "web/http/response",   "serve/plain-input",  "web/utf8"};

// V8 takes a code cache only under a snapshot with the same checksum of its read-only heap. But that also covers the
// upper half of each pointer, which loading overwrites, and which differs in each run. This takes it again without
// those. The offsets are of the header in V8's snapshot.cc.
void checksum_without_addresses(const v8::StartupData& snapshot, uintptr_t heap_address) {
  constexpr size_t kChecksumAt = 12;
  constexpr size_t kHeapBoundsAt = 80;
  std::array<uint32_t, 2> bounds{};
  std::memcpy(bounds.data(), snapshot.data + kHeapBoundsAt, sizeof bounds);
  Bytes heap(ByteView(snapshot.data, static_cast<size_t>(snapshot.raw_size)).substr(bounds[0], bounds[1] - bounds[0]));
  // Linux maps pages at 0x7000'0000'0000 and above. Gramine's can be anywhere, so only this run's own upper half can be
  // left out. Other data may then match by chance, which only has a cache refused, and made again.
  // Backwards, so that no match begins before an address and ends within it.
  for (size_t at = heap.size() - 3; at-- > 0;) {
    uint32_t half = 0;
    std::memcpy(&half, &heap[at], sizeof half);
    if (half >> 12U == 7 || half == heap_address >> 32U) heap[at] = heap[at + 1] = 0;
  }
  crypto::sha256(heap).copy(const_cast<char*>(snapshot.data) + kChecksumAt, sizeof(uint32_t));
}

v8::StartupData take_snapshot(const v8::Isolate::CreateParams& parameters) {
  v8::SnapshotCreator creator(parameters);
  v8::Isolate* isolate = creator.GetIsolate();
  const uintptr_t heap_address = v8::internal::ValueHelper::ValueAsAddress(*v8::Undefined(isolate));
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
  const v8::StartupData snapshot = creator.CreateBlob(v8::SnapshotCreator::FunctionCodeHandling::kKeep);
  checksum_without_addresses(snapshot, heap_address);
  return snapshot;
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
