#include "enclave/quickjs/sandbox.h"

#include <new>

#include "enclave/quickjs/natives.h"
#include "enclave/quickjs/port/hooks.h"
#include "enclave/quickjs/values.h"

namespace tfaas::quickjs {

Sandbox::Sandbox(const ApiBytecode& api, size_t memory_limit_bytes, std::atomic<size_t>& total_bytes)
    : api_(api), heap_(memory_limit_bytes, total_bytes), outbox_(memory_limit_bytes) {
  run([this] { open_runtime(); });
}

template <typename Work>
void Sandbox::run(Work work) {
  const Brake::Fitted fitted(brake_);
  if (brake_.is_stopped()) return;
  try {
    return work();
  } catch (const Stop& stop) {
    if (stop.is_out_of_memory) health_ = engine::Health::kOutOfMemory;
  } catch (const std::bad_alloc&) {
    health_ = engine::Health::kOutOfMemory;
  }
  brake_.stop();
}

void Sandbox::open_runtime() {
  context_ = heap_.start_runtime();
  heap_.charge(bundle_bytecode_.size());
  JS_SetContextOpaque(context_, this);
  watch_rejections();
  hooks_.fill(JS_UNDEFINED);
  JSValue natives = make_natives(context_);
  JS_Call(context_, run_bytecode(context_, api_.at("bootstrap")), JS_UNDEFINED, 1, &natives);
  for (size_t i = 0; i < hooks_.size(); ++i) hooks_[i] = JS_GetPropertyStr(context_, natives, kHookNames[i]);
}

// QuickJS reports from the middle of its work on a promise, where no JavaScript should run. So the hook waits its turn.
void Sandbox::watch_rejections() {
  const auto on_rejection = [](JSContext* context, JSValue promise, JSValue reason, bool is_handled, void*) {
    const auto report = [](JSContext* context, int count, JSValue* arguments) {
      of(context).saw_rejection_ = true;
      return of(context).call_hook(kOnRejection, {arguments, static_cast<size_t>(count)});
    };
    std::array arguments{promise, JS_NewBool(context, !is_handled), reason};
    JS_EnqueueJob(context, report, arguments.size(), arguments.data());
  };
  JS_SetHostPromiseRejectionTracker(JS_GetRuntime(context_), on_rejection, nullptr);
}

void Sandbox::deliver(const engine::Event& event, std::vector<engine::Effect>& effects) {
  run([&] {
    const bool starts_call = event.kind == engine::EventKind::kCall || event.kind == engine::EventKind::kRequest;
    if (starts_call && std::exchange(is_runtime_used_, true) && function_->manifest.fresh_context()) open_runtime();
    JS_UpdateStackTop(JS_GetRuntime(context_));
    now_ms_ = event.now_ms;
    outbox_.open(effects);
    {
      const Local text(context_, from_latin1(context_, event.text));
      const Local data(context_, (event.data_is_text ? from_utf8 : from_bytes)(context_, event.data));
      std::array arguments{JS_NewInt32(context_, static_cast<int>(event.kind)), JS_NewUint64(context_, event.id),
                           JS_NewNumber(context_, event.number), *text, *data};
      JS_FreeValue(context_, call_hook(kOnEvent, arguments));
    }
    run_until_idle();
    heap_.enforce_limit();
  });
}

JSValue Sandbox::call_hook(Hook hook, std::span<JSValue> arguments) {
  const JSValue result =
      JS_Call(context_, hooks_[hook], JS_UNDEFINED, static_cast<int>(arguments.size()), arguments.data());
  if (!JS_IsException(result)) return result;
  JS_FreeValue(context_, JS_GetException(context_));
  return JS_UNDEFINED;
}

void Sandbox::run_until_idle() {
  while (true) {
    JSContext* ignored = nullptr;
    const int outcome = JS_ExecutePendingJob(JS_GetRuntime(context_), &ignored);
    if (outcome < 0) JS_FreeValue(context_, JS_GetException(context_));
    if (outcome != 0) continue;
    if (!std::exchange(saw_rejection_, false)) return;
    JS_FreeValue(context_, call_hook(kAfterRejections, {}));
  }
}

void Sandbox::emit(engine::Effect effect) {
  if (!outbox_.add(std::move(effect))) throw Stop{.is_out_of_memory = true};
}

JSValue Sandbox::compile_bundle() {
  if (!bundle_bytecode_.empty()) return run_bytecode(context_, bundle_bytecode_);
  heap_.require_room(function_->code.size());
  const JSValue script = compile(context_, "tfaas:bundle", "module,exports,require", function_->code);
  if (JS_IsException(script)) return script;
  if (function_->manifest.fresh_context()) {
    bundle_bytecode_ = to_bytecode(context_, script, true);
    heap_.charge(bundle_bytecode_.size());
  }
  return JS_EvalFunction(context_, script);
}

}  // namespace tfaas::quickjs

int64_t tfaas_now_ms(JSContext* context) { return tfaas::quickjs::Sandbox::of(context).now_ms(); }

int tfaas_explain_absence(JSContext* context, uint32_t name_atom) {
  using namespace tfaas::quickjs;
  const Local name(context, JS_AtomToString(context, name_atom));
  std::array arguments{*name};
  const Local message(context, Sandbox::of(context).call_hook(kExplainAbsence, arguments));
  if (!JS_IsString(*message)) return 0;
  JS_ThrowReferenceError(context, "%s", to_utf8(context, *message).c_str());
  return 1;
}
