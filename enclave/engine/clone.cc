#include "enclave/engine/clone.h"

#include <cstdlib>
#include <memory>
#include <tuple>
#include <vector>

#include "enclave/engine/v8_sandbox.h"

namespace tfaas::engine {
namespace {

using Arguments = v8::FunctionCallbackInfo<v8::Value>;
enum Parameter : uint8_t { kValue, kBuffers, kCopyObject, kMoveBuffer, kRefuse };

// What has no form as bytes is set aside by the writer, under a number by which the reader finds it.
class Cloner : public v8::ValueSerializer::Delegate, public v8::ValueDeserializer::Delegate {
 public:
  explicit Cloner(const Arguments& arguments) : arguments_(arguments) {}

  v8::MaybeLocal<v8::Value> clone() {
    v8::LocalVector<v8::Value> buffers(isolate_);
    v8::ValueSerializer writer(isolate_, this);
    writer_ = &writer;
    const auto given = arguments_[kBuffers].As<v8::Array>();
    for (uint32_t i = 0, count = given->Length(); i < count; ++i) {
      v8::Local<v8::Value> buffer;
      if (!given->Get(context_, i).ToLocal(&buffer) || !buffer->IsArrayBuffer()) return {};
      writer.TransferArrayBuffer(i, buffer.As<v8::ArrayBuffer>());
      buffers.push_back(buffer);
    }
    writer.WriteHeader();
    if (writer.WriteValue(context_, arguments_[kValue]).IsNothing()) return {};
    const auto [data, size_bytes] = writer.Release();
    const std::unique_ptr<uint8_t, void (*)(void*)> owned(data, std::free);

    v8::ValueDeserializer reader(isolate_, data, size_bytes, this);
    reader_ = &reader;
    for (uint32_t i = 0; i < buffers.size(); ++i) {
      v8::Local<v8::Value> moved;
      if (!call(kMoveBuffer, buffers[i]).ToLocal(&moved) || !moved->IsArrayBuffer()) return {};
      reader.TransferArrayBuffer(i, moved.As<v8::ArrayBuffer>());
    }
    if (reader.ReadHeader(context_).IsNothing()) return {};
    return reader.ReadValue(context_);
  }

 private:
  void ThrowDataCloneError(v8::Local<v8::String> message) override {
    if (!V8Sandbox::of(isolate_)->is_interrupted()) std::ignore = call(kRefuse, message);
  }

  void* ReallocateBufferMemory(void* old, size_t size_bytes, size_t* actual_bytes) override {
    *actual_bytes = size_bytes;
    // V8 asks for twice what it has.
    return V8Sandbox::of(isolate_)->can_hold(size_bytes / 2) ? std::realloc(old, size_bytes) : nullptr;
  }

  bool HasCustomHostObject(v8::Isolate*) override { return true; }

  v8::Maybe<bool> IsHostObject(v8::Isolate*, v8::Local<v8::Object> object) override {
    if (object->GetPrototypeV2() == plain_prototype_) return v8::Just(false);
    v8::Local<v8::Value> copy;
    if (!call(kCopyObject, object).ToLocal(&copy)) return v8::Nothing<bool>();
    if (copy->IsObject()) set_aside(copy.As<v8::Object>());
    return v8::Just(copy->IsObject());
  }

  v8::Maybe<bool> WriteHostObject(v8::Isolate*, v8::Local<v8::Object>) override {
    writer_->WriteUint32(static_cast<uint32_t>(aside_.size() - 1));
    return v8::Just(true);
  }
  v8::Maybe<uint32_t> GetSharedArrayBufferId(v8::Isolate*, v8::Local<v8::SharedArrayBuffer> buffer) override {
    return set_aside(buffer);
  }
  v8::Maybe<uint32_t> GetWasmModuleTransferId(v8::Isolate*, v8::Local<v8::WasmModuleObject> module) override {
    return set_aside(module);
  }

  v8::MaybeLocal<v8::Object> ReadHostObject(v8::Isolate*) override {
    uint32_t id = 0;
    if (!reader_->ReadUint32(&id) || id >= aside_.size()) return {};
    return aside_[id].Get(isolate_);
  }
  v8::MaybeLocal<v8::SharedArrayBuffer> GetSharedArrayBufferFromId(v8::Isolate*, uint32_t id) override {
    return v8::SharedArrayBuffer::New(isolate_,
                                      aside_[id].Get(isolate_).As<v8::SharedArrayBuffer>()->GetBackingStore());
  }
  v8::MaybeLocal<v8::WasmModuleObject> GetWasmModuleFromId(v8::Isolate*, uint32_t id) override {
    return aside_[id].Get(isolate_).As<v8::WasmModuleObject>();
  }

  v8::Maybe<uint32_t> set_aside(v8::Local<v8::Object> object) {
    aside_.emplace_back(isolate_, object);
    return v8::Just(static_cast<uint32_t>(aside_.size() - 1));
  }

  v8::MaybeLocal<v8::Value> call(Parameter function, v8::Local<v8::Value> argument) {
    return arguments_[function].As<v8::Function>()->Call(context_, v8::Undefined(isolate_), 1, &argument);
  }

  const Arguments& arguments_;
  v8::Isolate* isolate_ = arguments_.GetIsolate();
  v8::Local<v8::Context> context_ = isolate_->GetCurrentContext();
  v8::Local<v8::Value> plain_prototype_ = v8::Object::New(isolate_)->GetPrototypeV2();
  std::vector<v8::Global<v8::Object>> aside_;
  v8::ValueSerializer* writer_ = nullptr;
  v8::ValueDeserializer* reader_ = nullptr;
};

}  // namespace

void clone_value(const Arguments& arguments) {
  if (!arguments[kBuffers]->IsArray()) return;
  for (const Parameter function : {kCopyObject, kMoveBuffer, kRefuse}) {
    if (!arguments[function]->IsFunction()) return;
  }
  v8::Local<v8::Value> copy;
  if (Cloner(arguments).clone().ToLocal(&copy)) arguments.GetReturnValue().Set(copy);
}

}  // namespace tfaas::engine
