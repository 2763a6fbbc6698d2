#include "enclave/engine/natives.h"

#include <array>
#include <vector>

#include "enclave/base/limits.h"
#include "enclave/engine/clone.h"
#include "enclave/engine/compiler.h"
#include "enclave/engine/op_binding.h"
#include "enclave/engine/v8_sandbox.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

using Arguments = v8::FunctionCallbackInfo<v8::Value>;

void flatten(v8::Isolate* isolate, v8::Local<v8::String> text, size_t max_length) {
  if (static_cast<size_t>(text->Length()) <= max_length) v8::String::ValueView(isolate, text);
}

void emit(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  if (!arguments[0]->IsUint32() || !arguments[1]->IsNumber() || !arguments[2]->IsNumber() || !arguments[3]->IsString())
    return;
  // An earlier call's finalizers must not answer for the call that has the sandbox now.
  if (!V8Sandbox::of(isolate)->is_in_current_context()) return;
  // Reading a rope flattens it, which is the function's cost. What leaves the sandbox is not.
  if (arguments[4]->IsString()) flatten(isolate, arguments[4].As<v8::String>(), kMaxValueBytes);
  flatten(isolate, arguments[3].As<v8::String>(), kMaxHeaderBytes);
  const MemoryAccount::Charging to_enclave(nullptr);
  Effect effect{.kind = static_cast<EffectKind>(arguments[0].As<v8::Uint32>()->Value()),
                .id = static_cast<uint64_t>(arguments[1]->IntegerValue(isolate->GetCurrentContext()).FromMaybe(0)),
                .number = arguments[2].As<v8::Number>()->Value(),
                .data_is_text = arguments[4]->IsString()};
  const auto text = arguments[3].As<v8::String>();
  std::optional<Bytes> data = from_v8(isolate, arguments[4], kMaxValueBytes);
  effect.is_too_large = !data || static_cast<size_t>(text->Length()) > kMaxHeaderBytes;
  if (!effect.is_too_large) {
    const bool is_message = effect.kind == EffectKind::kThrow || effect.kind == EffectKind::kRefuse;
    effect.text = is_message ? from_v8(isolate, text, kMaxHeaderBytes).value_or("") : latin1_from_v8(isolate, text);
    effect.data = std::move(data).value_or("");
  }
  V8Sandbox::of(isolate)->emit(std::move(effect));
}

template <typename T>
void return_unless_thrown(const Arguments& arguments, v8::MaybeLocal<T> result) {
  if (!result.IsEmpty()) arguments.GetReturnValue().Set(result.ToLocalChecked());
}

std::string name_in(const Arguments& arguments) {
  return from_v8(arguments.GetIsolate(), arguments[0], kKiB).value_or("");
}

void compile_bundle(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  return_unless_thrown(arguments, V8Sandbox::of(isolate)->compile_bundle());
}

void compile_module(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  const V8Sandbox* sandbox = V8Sandbox::of(isolate);
  const Image* image = sandbox != nullptr ? &sandbox->image() : nullptr;
  return_unless_thrown(arguments, compile_api_module(isolate->GetCurrentContext(), name_in(arguments), image));
}

void find_op(const Arguments& arguments) {
  if (const ops::Op* op = ops::find_op(name_in(arguments))) {
    return_unless_thrown(arguments, bind_op(arguments.GetIsolate()->GetCurrentContext(), *op));
  }
}

v8::Local<v8::Array> pair_of(v8::Isolate* isolate, ByteView name, ByteView value) {
  std::array<v8::Local<v8::Value>, 2> pair{to_v8(isolate, name), to_v8(isolate, value)};
  return v8::Array::New(isolate, pair.data(), pair.size());
}

void read_manifest(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  const proto::Manifest& manifest = V8Sandbox::of(isolate)->function().manifest;
  v8::LocalVector<v8::Value> fields(
      isolate, {to_v8(isolate, manifest.name()), v8::Integer::NewFromUnsigned(isolate, manifest.memory_mb()),
                v8::Integer::NewFromUnsigned(isolate, manifest.timeout_ms())});
  for (const proto::Variable& variable : manifest.vars())
    fields.push_back(pair_of(isolate, variable.name(), variable.value()));
  arguments.GetReturnValue().Set(v8::Array::New(isolate, fields.data(), fields.size()));
}

void read_secrets(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  v8::LocalVector<v8::Value> pairs(isolate);
  for (const auto& [name, value] : V8Sandbox::of(isolate)->function().secrets)
    pairs.push_back(pair_of(isolate, name, value));
  arguments.GetReturnValue().Set(v8::Array::New(isolate, pairs.data(), pairs.size()));
}

void read_kv_namespaces(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  v8::LocalVector<v8::Value> names(isolate);
  for (const std::string& name : V8Sandbox::of(isolate)->function().manifest.kv_namespaces())
    names.push_back(to_v8(isolate, name));
  arguments.GetReturnValue().Set(v8::Array::New(isolate, names.data(), names.size()));
}

void is_recorded(const Arguments& arguments) {
  arguments.GetReturnValue().Set(V8Sandbox::of(arguments.GetIsolate())->function().manifest.record());
}

struct Native {
  const char* name;
  v8::FunctionCallback callback;
};

constexpr std::array kNatives{
    Native{"emit", emit},
    Native{"compileBundle", compile_bundle},
    Native{"compileModule", compile_module},
    Native{"cloneValue", clone_value},
    Native{"findOp", find_op},
    Native{"isRecorded", is_recorded},
    Native{"readKvNamespaces", read_kv_namespaces},
    Native{"readManifest", read_manifest},
    Native{"readSecrets", read_secrets},
};

}  // namespace

v8::Local<v8::Object> make_natives(v8::Local<v8::Context> context) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  // V8 puts its own helpers for embedders on this object, such as those that carry a value across `await`.
  const v8::Local<v8::Object> natives = context->GetExtrasBindingObject();
  for (const auto& [name, callback] : kNatives) {
    const auto function = v8::FunctionTemplate::New(isolate, callback, {}, {}, 0, v8::ConstructorBehavior::kThrow);
    natives->Set(context, to_v8(isolate, name), function->GetFunction(context).ToLocalChecked()).Check();
  }
  return natives;
}

const intptr_t* native_addresses() {
  static const std::vector<intptr_t> addresses = [] {
    std::vector<intptr_t> all;
    all.reserve(kNatives.size() + 1);
    for (const Native& native : kNatives) all.push_back(reinterpret_cast<intptr_t>(native.callback));
    all.push_back(0);
    return all;
  }();
  return addresses.data();
}

}  // namespace tfaas::engine
