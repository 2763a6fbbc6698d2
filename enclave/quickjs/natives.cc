#include "enclave/quickjs/natives.h"

#include <array>
#include <vector>

#include "enclave/quickjs/op_binding.h"
#include "enclave/quickjs/sandbox.h"
#include "enclave/quickjs/values.h"

namespace tfaas::quickjs {
namespace {

// Nothing if it is too large. What is neither text nor bytes is empty.
std::optional<Bytes> copy_out(JSContext* context, JSValue value, size_t max_bytes) {
  if (JS_IsString(value)) {
    // Copying flattens a rope, so rule out the huge ones first.
    if (length_of(context, value) > max_bytes) return std::nullopt;
    std::string text = to_utf8(context, value);
    return text.size() <= max_bytes ? std::optional(std::move(text)) : std::nullopt;
  }
  const std::span<char> memory = memory_of(value).value_or(std::span<char>());
  return memory.size() <= max_bytes ? std::optional(Bytes(memory.begin(), memory.end())) : std::nullopt;
}

JSValue emit(JSContext* context, JSValue, int, JSValue* arguments) {
  using engine::EffectKind;
  const auto [kind, id, number, text, data] =
      std::to_array({arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]});
  if (!JS_IsNumber(kind) || !JS_IsNumber(id) || !JS_IsNumber(number) || !JS_IsString(text)) return JS_UNDEFINED;
  int32_t kind_number = 0;
  int64_t id_number = 0;
  JS_ToInt32(context, &kind_number, kind);
  JS_ToInt64(context, &id_number, id);
  engine::Effect effect{.kind = static_cast<EffectKind>(kind_number),
                        .id = static_cast<uint64_t>(id_number),
                        .data_is_text = JS_IsString(data)};
  JS_ToFloat64(context, &effect.number, number);
  std::optional<Bytes> bytes = copy_out(context, data, kMaxValueBytes);
  effect.is_too_large = !bytes || length_of(context, text) > kMaxHeaderBytes;
  if (!effect.is_too_large) {
    const bool is_message = effect.kind == EffectKind::kThrow || effect.kind == EffectKind::kRefuse;
    effect.text = is_message ? copy_out(context, text, kMaxHeaderBytes).value_or("") : to_latin1(context, text);
    effect.data = std::move(bytes).value_or("");
  }
  Sandbox::of(context).emit(std::move(effect));
  return JS_UNDEFINED;
}

std::string name_in(JSContext* context, JSValue* arguments) {
  return copy_out(context, arguments[0], kKiB).value_or("");
}

JSValue compile_bundle(JSContext* context, JSValue, int, JSValue*) { return Sandbox::of(context).compile_bundle(); }

JSValue compile_module(JSContext* context, JSValue, int, JSValue* arguments) {
  const ApiBytecode& api = Sandbox::of(context).api();
  const std::string name = name_in(context, arguments);
  const auto found = api.find(name);
  if (found != api.end()) return run_bytecode(context, found->second);
  return JS_ThrowTypeError(context, "This needs %s, which the lean engine does not have. See docs/compatibility.md.",
                           name.c_str());
}

JSValue find_op(JSContext* context, JSValue, int, JSValue* arguments) {
  const ops::Op* op = ops::find_op(name_in(context, arguments));
  return op != nullptr ? bind_op(context, *op) : JS_UNDEFINED;
}

JSValue pair_of(JSContext* context, ByteView name, ByteView value) {
  return from_list(context, std::array{from_utf8(context, name), from_utf8(context, value)});
}

JSValue read_manifest(JSContext* context, JSValue, int, JSValue*) {
  const proto::Manifest& manifest = Sandbox::of(context).function().manifest;
  std::vector fields{from_utf8(context, manifest.name()), JS_NewUint32(context, manifest.memory_mb()),
                     JS_NewUint32(context, manifest.timeout_ms())};
  for (const proto::Variable& variable : manifest.vars())
    fields.push_back(pair_of(context, variable.name(), variable.value()));
  return from_list(context, fields);
}

JSValue read_secrets(JSContext* context, JSValue, int, JSValue*) {
  std::vector<JSValue> pairs;
  for (const auto& [name, value] : Sandbox::of(context).function().secrets)
    pairs.push_back(pair_of(context, name, value));
  return from_list(context, pairs);
}

JSValue get_scope(JSContext* context, JSValue, int, JSValue*) { return JS_GetScope(context); }

JSValue set_scope(JSContext* context, JSValue, int, JSValue* arguments) {
  JS_SetScope(context, arguments[0]);
  return JS_UNDEFINED;
}

struct Native {
  const char* name;
  JSCFunction* function;
  int parameter_count = 0;  // QuickJS fills up missing arguments to this many.
};

constexpr std::array kNatives{
    Native{"emit", emit, 5},
    Native{"compileBundle", compile_bundle},
    Native{"compileModule", compile_module, 1},
    Native{"findOp", find_op, 1},
    Native{"readManifest", read_manifest},
    Native{"readSecrets", read_secrets},
    Native{"getContinuationPreservedEmbedderData", get_scope},
    Native{"setContinuationPreservedEmbedderData", set_scope, 1},
};

}  // namespace

JSValue make_natives(JSContext* context) {
  // With no prototype, so that no function can supply one that this engine lacks.
  const JSValue natives = JS_NewObjectProto(context, JS_NULL);
  for (const auto& [name, function, parameter_count] : kNatives)
    JS_SetPropertyStr(context, natives, name, JS_NewCFunction(context, function, name, parameter_count));
  return natives;
}

}  // namespace tfaas::quickjs
