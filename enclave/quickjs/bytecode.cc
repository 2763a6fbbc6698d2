#include "enclave/quickjs/bytecode.h"

#include <stdexcept>

#include "enclave/api/modules.h"
#include "enclave/base/limits.h"
#include "enclave/quickjs/heap.h"
#include "enclave/quickjs/values.h"

namespace tfaas::quickjs {

JSValue compile(JSContext* context, const std::string& script_name, ByteView parameters, ByteView body) {
  std::string source = "(function(";
  source.append(parameters).append("){\n").append(body).append("\n})");
  JSEvalOptions options{.version = JS_EVAL_OPTIONS_VERSION,
                        .eval_flags = JS_EVAL_FLAG_COMPILE_ONLY,
                        .filename = script_name.c_str(),
                        .line_num = 0};
  return JS_Eval2(context, source.c_str(), source.size(), &options);
}

Bytes to_bytecode(JSContext* context, JSValue script, bool keeps_source) {
  size_t size_bytes = 0;
  const int flags = keeps_source ? JS_WRITE_OBJ_BYTECODE : JS_WRITE_OBJ_BYTECODE | JS_WRITE_OBJ_STRIP_SOURCE;
  uint8_t* written = JS_IsException(script) ? nullptr : JS_WriteObject(context, &size_bytes, script, flags);
  Bytes bytecode(written, written + size_bytes);
  js_free(context, written);
  return bytecode;
}

JSValue run_bytecode(JSContext* context, ByteView bytecode) {
  const JSValue script = JS_ReadObject(context, unsigned_data(bytecode), bytecode.size(), JS_READ_OBJ_BYTECODE);
  return JS_IsException(script) ? script : JS_EvalFunction(context, script);
}

ApiBytecode compile_api() {
  std::atomic<size_t> total_bytes = 0;
  Heap heap(64 * kMiB, total_bytes);
  JSContext* context = heap.start_runtime();
  ApiBytecode api;
  for (const auto& [name, source] : api_modules()) {
    const std::string script_name = "tfaas:runtime/" + std::string(name);
    const Local script(context, compile(context, script_name, "natives,module,exports,require", source));
    api[name] = to_bytecode(context, *script, false);
    if (api[name].empty()) throw std::logic_error(script_name + " does not compile");
  }
  return api;
}

}  // namespace tfaas::quickjs
