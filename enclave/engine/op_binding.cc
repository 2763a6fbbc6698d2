#include "enclave/engine/op_binding.h"

#include <limits>
#include <tuple>

#include "enclave/engine/v8_sandbox.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

using Info = v8::FunctionCallbackInfo<v8::Value>;
using Js = v8::Local<v8::Value>;

ops::Error no_room() { return {"RangeError", "The function is out of memory"}; }

class V8Arguments : public ops::Arguments {
 public:
  explicit V8Arguments(const Info& info)
      : info_(info), isolate_(info.GetIsolate()), sandbox_(*V8Sandbox::of(isolate_)) {}

  [[nodiscard]] bool has(int index) const override { return !info_[index]->IsNullOrUndefined(); }
  [[nodiscard]] bool boolean(int index) const override { return info_[index]->BooleanValue(isolate_); }

  [[nodiscard]] double number(int index) const override {
    expect(info_[index]->IsNumber(), "a number");
    return info_[index].As<v8::Number>()->Value();
  }

  [[nodiscard]] std::string utf8(int index) const override {
    return from_v8(isolate_, string(index), std::numeric_limits<size_t>::max()).value_or("");
  }

  [[nodiscard]] std::string latin1(int index) const override { return latin1_from_v8(isolate_, string(index)); }

  [[nodiscard]] std::u16string utf16(int index) const override {
    const v8::Local<v8::String> source = string(index);
    std::u16string text(static_cast<size_t>(source->Length()), u'\0');
    source->WriteV2(isolate_, 0, static_cast<uint32_t>(text.size()), reinterpret_cast<uint16_t*>(text.data()));
    return text;
  }

  [[nodiscard]] std::span<char> writable(int index) const override {
    const v8::Local<v8::Value> value = info_[index];
    expect(value->IsArrayBufferView() || value->IsArrayBuffer() || value->IsSharedArrayBuffer(), "bytes");
    if (value->IsArrayBuffer()) return memory_of(value.As<v8::ArrayBuffer>());
    if (value->IsSharedArrayBuffer()) return memory_of(value.As<v8::SharedArrayBuffer>());
    const auto view = value.As<v8::ArrayBufferView>();
    // A detached or shrunken buffer leaves its views with no length, but with their old offsets.
    if (view->ByteLength() == 0) return {empty_.data(), 0};
    return {static_cast<char*>(view->Buffer()->Data()) + view->ByteOffset(), view->ByteLength()};
  }

  void reserve(size_t size_bytes) const override {
    if (!sandbox_.can_hold(size_bytes)) throw no_room();
  }
  [[nodiscard]] bool is_interrupted() const override { return sandbox_.is_interrupted(); }

  v8::Local<v8::Value> to_js(ops::Value value) const {
    return std::visit([this](auto& alternative) { return convert(alternative); }, value);
  }

 protected:
  [[nodiscard]] ops::Resource& any_resource(int index) const override {
    ops::Resource* resource = sandbox_.resources().find(info_[index]);
    expect(resource != nullptr, "a handle");
    return *resource;
  }

 private:
  static void expect(bool is_right_type, const std::string& type) {
    if (!is_right_type) throw ops::Error{"TypeError", "Expected " + type};
  }

  [[nodiscard]] v8::Local<v8::String> string(int index) const {
    expect(info_[index]->IsString(), "a string");
    // A rope can be far longer than the memory that it takes.
    reserve(static_cast<size_t>(info_[index].As<v8::String>()->Length()));
    return info_[index].As<v8::String>();
  }

  // Never null, which some C libraries take to mean "no argument".
  template <typename T>
  std::span<char> memory_of(v8::Local<T> buffer) const {
    return {buffer->ByteLength() > 0 ? static_cast<char*>(buffer->Data()) : empty_.data(), buffer->ByteLength()};
  }

  template <typename T>
  static v8::Local<v8::Value> checked(v8::MaybeLocal<T> made) {
    if (made.IsEmpty()) throw no_room();
    return made.ToLocalChecked();
  }

  template <typename Text>
  [[nodiscard]] int length_of(const Text& text) const {
    if (text.size() > v8::String::kMaxLength) throw ops::Error{"RangeError", "Invalid string length"};
    reserve(text.size());
    return static_cast<int>(text.size());
  }

  static constexpr auto kNormal = v8::NewStringType::kNormal;
  Js convert(std::monostate) const { return v8::Undefined(isolate_); }
  Js convert(bool value) const { return v8::Boolean::New(isolate_, value); }
  Js convert(double value) const { return v8::Number::New(isolate_, value); }
  Js convert(const ops::Utf8& value) const {
    return checked(v8::String::NewFromUtf8(isolate_, value.text.data(), kNormal, length_of(value.text)));
  }
  Js convert(const ops::Latin1& value) const {
    return checked(v8::String::NewFromOneByte(isolate_, unsigned_data(value.text), kNormal, length_of(value.text)));
  }
  Js convert(const std::u16string& text) const {
    const auto* units = reinterpret_cast<const uint16_t*>(text.data());
    return checked(v8::String::NewFromTwoByte(isolate_, units, kNormal, length_of(text)));
  }
  Js convert(const ops::Buffer& value) const { return checked(to_v8_bytes(isolate_, value.bytes)); }
  Js convert(std::unique_ptr<ops::Resource>& resource) const {
    // A handle is tiny, so the heap alone would never think it worth collecting the dead ones.
    sandbox_.check_memory();
    return sandbox_.resources().hold(std::move(resource));
  }
  Js convert(ops::List& list) const {
    v8::LocalVector<v8::Value> items(isolate_);
    for (ops::Value& item : list) items.push_back(to_js(std::move(item)));
    return v8::Array::New(isolate_, items.data(), items.size());
  }

  const Info& info_;
  v8::Isolate* isolate_;
  V8Sandbox& sandbox_;
  mutable std::array<char, 1> empty_{};
};

void throw_in_js(v8::Isolate* isolate, const ops::Error& error) {
  if (V8Sandbox::of(isolate)->is_interrupted()) return;
  const v8::Local<v8::String> message = to_v8(isolate, error.message);
  const v8::Local<v8::Value> thrown = error.name == "TypeError"    ? v8::Exception::TypeError(message)
                                      : error.name == "RangeError" ? v8::Exception::RangeError(message)
                                                                   : v8::Exception::Error(message);
  if (thrown.IsEmpty() || !thrown->IsObject()) return;
  std::ignore = thrown.As<v8::Object>()->DefineOwnProperty(isolate->GetCurrentContext(), to_v8(isolate, "name"),
                                                           to_v8(isolate, error.name), v8::DontEnum);
  isolate->ThrowException(thrown);
}

ops::Value run_seeded(const ops::Op& op, const ops::Arguments& arguments, V8Sandbox& sandbox) {
  const auto seeded = sandbox.seed_op(op.name);
  return op.run(arguments);
}

void run_op(const Info& info) {
  const auto& op =
      *static_cast<const ops::Op*>(info.Data().As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault));
  // No C++ exception may cross V8's frames.
  try {
    const V8Arguments arguments(info);
    ops::Value result = op.is_random ? run_seeded(op, arguments, *V8Sandbox::of(info.GetIsolate())) : op.run(arguments);
    info.GetReturnValue().Set(arguments.to_js(std::move(result)));
  } catch (const ops::Error& error) {
    throw_in_js(info.GetIsolate(), error);
  } catch (const std::exception& error) {
    throw_in_js(info.GetIsolate(), {"Error", error.what()});
  }
}

}  // namespace

v8::MaybeLocal<v8::Function> bind_op(v8::Local<v8::Context> context, const ops::Op& op) {
  const auto data =
      v8::External::New(v8::Isolate::GetCurrent(), const_cast<ops::Op*>(&op), v8::kExternalPointerTypeTagDefault);
  return v8::Function::New(context, run_op, data, 0, v8::ConstructorBehavior::kThrow);
}

}  // namespace tfaas::engine
