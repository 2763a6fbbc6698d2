#include "enclave/quickjs/op_binding.h"

#include "enclave/quickjs/sandbox.h"
#include "enclave/quickjs/values.h"

namespace tfaas::quickjs {
namespace {

ops::Error no_handles() { return {"TypeError", "The lean engine has no handles"}; }

class OpArguments : public ops::Arguments {
 public:
  OpArguments(JSContext* context, std::span<const JSValue> values) : context_(context), values_(values) {}

  [[nodiscard]] bool has(int index) const override { return !JS_IsUndefined(at(index)) && !JS_IsNull(at(index)); }
  [[nodiscard]] bool boolean(int index) const override { return JS_ToBool(context_, at(index)) == 1; }

  [[nodiscard]] double number(int index) const override {
    expect(JS_IsNumber(at(index)), "a number");
    double value = 0;
    JS_ToFloat64(context_, &value, at(index));
    return value;
  }

  [[nodiscard]] std::string utf8(int index) const override { return to_utf8(context_, string(index)); }
  [[nodiscard]] std::string latin1(int index) const override { return to_latin1(context_, string(index)); }
  [[nodiscard]] std::u16string utf16(int index) const override { return to_utf16(context_, string(index)); }

  [[nodiscard]] std::span<char> writable(int index) const override {
    if (const auto memory = memory_of(at(index))) return *memory;
    throw ops::Error{"TypeError", "Expected bytes"};
  }

  void reserve(size_t size_bytes) const override { sandbox_.heap().require_room(size_bytes); }
  [[nodiscard]] bool is_interrupted() const override { return sandbox_.is_interrupted(); }

  [[nodiscard]] JSValue to_js(ops::Value value) const {
    return std::visit([this](auto& alternative) { return convert(alternative); }, value);
  }

 protected:
  // No op of this engine's keeps state, so that all of a function's memory is in its heap.
  [[nodiscard]] ops::Resource& any_resource(int) const override { throw no_handles(); }

 private:
  static void expect(bool is_right_type, const std::string& type) {
    if (!is_right_type) throw ops::Error{"TypeError", "Expected " + type};
  }

  [[nodiscard]] JSValue at(int index) const {
    return index < std::ssize(values_) ? values_[static_cast<size_t>(index)] : JS_UNDEFINED;
  }

  [[nodiscard]] JSValue string(int index) const {
    expect(JS_IsString(at(index)), "a string");
    return at(index);
  }

  [[nodiscard]] static JSValue convert(std::monostate) { return JS_UNDEFINED; }
  [[nodiscard]] JSValue convert(bool value) const { return JS_NewBool(context_, value); }
  [[nodiscard]] JSValue convert(double value) const { return JS_NewNumber(context_, value); }
  [[nodiscard]] JSValue convert(const ops::Utf8& value) const { return from_utf8(context_, value.text); }
  [[nodiscard]] JSValue convert(const ops::Latin1& value) const { return from_latin1(context_, value.text); }
  [[nodiscard]] JSValue convert(const ops::Buffer& value) const { return from_bytes(context_, value.bytes); }
  [[nodiscard]] JSValue convert(const std::u16string& text) const {
    return JS_NewStringUTF16(context_, reinterpret_cast<const uint16_t*>(text.data()), text.size());
  }
  static JSValue convert(std::unique_ptr<ops::Resource>&) { throw no_handles(); }
  JSValue convert(ops::List& list) const {
    std::vector<JSValue> items;
    for (ops::Value& item : list) items.push_back(to_js(std::move(item)));
    return from_list(context_, items);
  }

  JSContext* context_;
  std::span<const JSValue> values_;
  Sandbox& sandbox_ = Sandbox::of(context_);
};

JSValue throw_in_js(JSContext* context, const ops::Error& error) {
  const char* message = error.message.c_str();
  if (error.name == "TypeError") return JS_ThrowTypeError(context, "%s", message);
  if (error.name == "RangeError") return JS_ThrowRangeError(context, "%s", message);
  const JSValue thrown = JS_NewPlainError(context, "%s", message);
  JS_DefinePropertyValueStr(context, thrown, "name", from_utf8(context, error.name),
                            JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
  return JS_Throw(context, thrown);
}

// No exception but Stop may cross QuickJS's frames.
JSValue run_op(JSContext* context, JSValue, int count, JSValue* values, int, void* op) {
  ops::Error failure;
  try {
    const OpArguments arguments(context, {values, static_cast<size_t>(count)});
    return arguments.to_js(static_cast<const ops::Op*>(op)->run(arguments));
  } catch (const ops::Error& error) {
    failure = error;
  } catch (const std::bad_alloc&) {
    throw Stop{.is_out_of_memory = true};
  } catch (const std::exception& error) {
    failure = {"Error", error.what()};
  }
  return throw_in_js(context, failure);
}

}  // namespace

JSValue bind_op(JSContext* context, const ops::Op& op) {
  return JS_NewCClosure(context, run_op, "op", nullptr, 0, 0, const_cast<ops::Op*>(&op));
}

}  // namespace tfaas::quickjs
