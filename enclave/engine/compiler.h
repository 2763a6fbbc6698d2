// Compiles bundles and the modules of enclave/api/, from their source or from a code cache.
#pragma once

#include <v8.h>

#include <map>
#include <string>

#include "enclave/registry/function.h"

namespace tfaas::engine {

// What every isolate starts from. It is made of the measured source alone, before any tenant's code has run.
struct Image {
  v8::StartupData snapshot{};
  // Of some modules that the snapshot leaves out, by name.
  std::map<std::string, Bytes, std::less<>> module_caches;
};

// A function of (natives, module, exports, require). Empty, with an exception pending, if there is no such module.
// With no image it compiles all of the module now, to become part of one.
v8::MaybeLocal<v8::Function> compile_api_module(v8::Local<v8::Context> context, std::string_view name,
                                                const Image* image);

Bytes make_code_cache(v8::Local<v8::Function> compiled);

// One sandbox's bundle, and its code cache.
class BundleCompiler {
 public:
  void use(CodeCache cache) { cache_ = std::move(cache); }
  // A function of (module, exports, require). `code` outlives the isolate.
  v8::MaybeLocal<v8::Function> compile(v8::Local<v8::Context> context, ByteView code);
  // Makes a cache if there was none. By now V8 has also compiled what a call needs, which most of a cache is for.
  void on_answered();
  CodeCache take_made() { return std::exchange(made_, nullptr); }
  // Before the isolate goes.
  void release() { uncached_.Reset(); }

 private:
  CodeCache cache_;
  CodeCache made_;
  v8::Global<v8::Function> uncached_;
  size_t max_cache_bytes_ = 0;
  bool has_answered_ = false;
};

}  // namespace tfaas::engine
