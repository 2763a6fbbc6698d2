#include "enclave/engine/compiler.h"

#include <algorithm>

#include "enclave/api/modules.h"
#include "enclave/base/limits.h"
#include "enclave/engine/memory_account.h"
#include "enclave/engine/values.h"

namespace tfaas::engine {
namespace {

using Compiler = v8::ScriptCompiler;

// Caches count against no quota, so this keeps them in proportion to what does.
constexpr size_t kMaxCacheBytesPerCodeByte = 16;

struct Script {
  ByteView name;
  ByteView body;
  std::initializer_list<ByteView> parameters;
  ByteView cache;
  bool is_eager = false;
};

struct Compiled {
  v8::MaybeLocal<v8::Function> function;
  bool is_from_cache;
};

// V8 compiles the source if the cache is for another CPU's features.
Compiled compile_script(v8::Local<v8::Context> context, const Script& script) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  v8::LocalVector<v8::String> parameters(isolate);
  for (const ByteView name : script.parameters) parameters.push_back(to_v8(isolate, name));
  auto* cached = script.cache.empty()
                     ? nullptr
                     : new Compiler::CachedData(unsigned_data(script.cache), static_cast<int>(script.cache.size()));
  Compiler::Source source(borrow_text(isolate, script.body), v8::ScriptOrigin(to_v8(isolate, script.name)), cached);
  const auto options = cached != nullptr ? Compiler::kConsumeCodeCache
                       : script.is_eager ? Compiler::kEagerCompile
                                         : Compiler::kNoCompileOptions;
  const auto function =
      Compiler::CompileFunction(context, &source, parameters.size(), parameters.data(), 0, nullptr, options);
  return {function, cached != nullptr && !cached->rejected};
}

std::unique_ptr<Compiler::CachedData> serialize(v8::Local<v8::Function> compiled) {
  return std::unique_ptr<Compiler::CachedData>(Compiler::CreateCodeCacheForFunction(compiled));
}

ByteView bytes_of(const Compiler::CachedData* cached) {
  if (cached == nullptr) return {};
  return {reinterpret_cast<const char*>(cached->data), static_cast<size_t>(cached->length)};
}

}  // namespace

v8::MaybeLocal<v8::Function> compile_api_module(v8::Local<v8::Context> context, std::string_view name,
                                                const Image* image) {
  const std::string script_name = "tfaas:runtime/" + std::string(name);
  const std::optional<std::string_view> source = find_api_module(name);
  if (!source) {
    v8::Isolate::GetCurrent()->ThrowError(to_v8(v8::Isolate::GetCurrent(), "There is no " + script_name));
    return {};
  }
  ByteView cache;
  if (image != nullptr) {
    if (const auto found = image->module_caches.find(name); found != image->module_caches.end()) cache = found->second;
  }
  return compile_script(context,
                        {script_name, *source, {"natives", "module", "exports", "require"}, cache, image == nullptr})
      .function;
}

Bytes make_code_cache(v8::Local<v8::Function> compiled) { return Bytes(bytes_of(serialize(compiled).get())); }

v8::MaybeLocal<v8::Function> BundleCompiler::compile(v8::Local<v8::Context> context, ByteView code) {
  auto [function, is_from_cache] =
      compile_script(context, {"tfaas:bundle", code, {"module", "exports", "require"}, cache_ ? *cache_ : ByteView()});
  if (is_from_cache) return function;
  cache_.reset();
  max_cache_bytes_ = std::min(kMaxCodeCacheBytes, kMaxCacheBytesPerCodeByte * code.size());
  if (!has_answered_ && !function.IsEmpty() && code.size() >= kLeastCachedBundleBytes)
    uncached_.Reset(v8::Isolate::GetCurrent(), function.ToLocalChecked());
  return function;
}

void BundleCompiler::on_answered() {
  if (uncached_.IsEmpty()) return;
  has_answered_ = true;
  const auto cached = serialize(uncached_.Get(v8::Isolate::GetCurrent()));
  uncached_.Reset();
  const ByteView bytes = bytes_of(cached.get());
  if (bytes.empty() || bytes.size() > max_cache_bytes_) return;
  // It outlives the sandbox.
  const MemoryAccount::Charging to_enclave(nullptr);
  cache_ = made_ = std::make_shared<const Bytes>(bytes);
}

}  // namespace tfaas::engine
