#include "enclave/engine/natives.h"

#include <algorithm>
#include <array>
#include <vector>

#include "enclave/base/limits.h"
#include "enclave/engine/v8_sandbox.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

using Arguments = v8::FunctionCallbackInfo<v8::Value>;

// Lets V8 read a function's code in place. The sandbox holds the function for longer than its isolate.
class BorrowedText : public v8::String::ExternalOneByteStringResource {
 public:
  explicit BorrowedText(ByteView text) : text_(text) {}
  [[nodiscard]] const char* data() const override { return text_.data(); }
  [[nodiscard]] size_t length() const override { return text_.size(); }

 private:
  ByteView text_;
};

void emit(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  if (!arguments[0]->IsUint32() || !arguments[1]->IsNumber() || !arguments[2]->IsNumber()) return;
  std::optional<Bytes> data = from_v8(isolate, arguments[4], kMaxValueBytes);
  const bool data_is_too_large = !data;
  V8Sandbox::of(isolate)->emit({.kind = static_cast<EffectKind>(arguments[0].As<v8::Uint32>()->Value()),
                                .call = static_cast<uint64_t>(arguments[1]->IntegerValue(isolate->GetCurrentContext()).FromMaybe(0)),
                                .number = arguments[2].As<v8::Number>()->Value(),
                                .text = from_v8(isolate, arguments[3], kMaxHeaderBytes).value_or(""),
                                .data = std::move(data).value_or(""),
                                .data_is_text = arguments[4]->IsString(),
                                .data_is_too_large = data_is_too_large});
}

void compile_bundle(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  const Bytes& code = V8Sandbox::of(isolate)->function().code;
  const bool is_ascii = std::ranges::all_of(code, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  const v8::Local<v8::String> body =
      is_ascii ? v8::String::NewExternalOneByte(isolate, new BorrowedText(code)).ToLocalChecked() : to_v8(isolate, code);
  v8::Local<v8::Function> bundle;
  if (compile(isolate->GetCurrentContext(), "tfaas:bundle", body, {"module", "exports", "require"}).ToLocal(&bundle)) {
    arguments.GetReturnValue().Set(bundle);
  }
}

void read_manifest(const Arguments& arguments) {
  v8::Isolate* isolate = arguments.GetIsolate();
  const proto::Manifest& manifest = V8Sandbox::of(isolate)->function().manifest;
  v8::LocalVector<v8::Value> fields(isolate, {to_v8(isolate, manifest.name()),
                                              v8::Integer::NewFromUnsigned(isolate, manifest.memory_mb()),
                                              v8::Integer::NewFromUnsigned(isolate, manifest.timeout_ms())});
  for (const proto::Variable& variable : manifest.vars()) {
    std::array<v8::Local<v8::Value>, 2> pair{to_v8(isolate, variable.name()), to_v8(isolate, variable.value())};
    fields.push_back(v8::Array::New(isolate, pair.data(), pair.size()));
  }
  arguments.GetReturnValue().Set(v8::Array::New(isolate, fields.data(), fields.size()));
}

struct Native {
  const char* name;
  v8::FunctionCallback callback;
};

constexpr std::array kNatives{Native{"emit", emit}, Native{"compileBundle", compile_bundle},
                              Native{"readManifest", read_manifest}};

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
    for (const Native& native : kNatives) all.push_back(reinterpret_cast<intptr_t>(native.callback));
    all.push_back(0);
    return all;
  }();
  return addresses.data();
}

}  // namespace tfaas::engine
