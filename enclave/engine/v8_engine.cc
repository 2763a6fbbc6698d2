#include <malloc.h>
#include <v8.h>

#include <algorithm>

#include "enclave/crypto/symmetric.h"
#include "enclave/engine/engine.h"
#include "enclave/engine/image.h"
#include "enclave/engine/page_allocator.h"
#include "enclave/engine/spares.h"
#include "enclave/engine/v8_platform.h"
#include "enclave/engine/v8_sandbox.h"
#include "enclave/platform/cores.h"

namespace tfaas::engine {
namespace {

constexpr const char* kFlags =
    // All of a function's work, compiling and collecting too, happens on its own thread and its own bill.
    "--single-threaded --no-wasm-async-compilation "
    // Both would post work for later, and nothing runs an idle isolate.
    "--no-memory-reducer --no-incremental-marking-task "
    // Guard regions would take 10 GB of addresses for each memory, and trust the host to report faults.
    "--wasm-enforce-bounds-checks "
    // The cache is keyed by source text, which would keep an eval's text alive and uncounted.
    "--no-compilation-cache "
    // These would share code and pages between functions, where a parked one could hold up or spoil the rest.
    "--no-wasm-native-module-cache --no-memory-pool --no-large-page-pool --no-memory-pool-share-memory-on-teardown";

// Fixed, as glibc would raise them after the first large block, and then keep such blocks from the system.
void tune_malloc() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  mallopt(M_MMAP_THRESHOLD, 2 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 8 * kMiB);
  // Isolates move between threads, so each further arena would only keep memory that another needs.
  mallopt(M_ARENA_MAX, static_cast<int>((count_cores() + 1) / 2));
  // NOLINTEND(concurrency-mt-unsafe)
}

bool fill_with_entropy(unsigned char* buffer, size_t length) {
  const Bytes bytes = crypto::random_bytes(length);
  std::copy(bytes.begin(), bytes.end(), buffer);
  return true;
}

class V8Engine : public Engine {
 public:
  explicit V8Engine(const Capacity& capacity) {
    PageAllocator::shared().fit_into(capacity);
    tune_malloc();
    v8::V8::SetFlagsFromString(kFlags);
    // V8's own would print a message and a stack, which may show the host a function's data.
    v8::V8::SetFatalErrorHandler([](const char*, int, const char*) { std::abort(); });
    v8::V8::SetFatalMemoryErrorCallback([](const char*, const v8::OOMDetails&) { park_or_abort(); });
    v8::V8::SetEntropySource(fill_with_entropy);
    v8::V8::InitializePlatform(platform_.get());
    v8::V8::Initialize();
    image_ = make_image();
  }

  [[nodiscard]] std::string_view name() const override { return "v8"; }
  std::unique_ptr<Sandbox> create_sandbox(FunctionRef function, size_t memory_limit_bytes) override {
    std::unique_ptr<V8Sandbox> sandbox = spares_.take(memory_limit_bytes);
    sandbox->assign(std::move(function));
    return sandbox;
  }
  [[nodiscard]] size_t memory_bytes() const override { return MemoryAccount::total_bytes(); }
  [[nodiscard]] size_t leaked_bytes() const override { return MemoryAccount::leaked_bytes(); }

 private:
  std::unique_ptr<v8::Platform> platform_ = make_platform();
  Image image_;
  Spares<V8Sandbox> spares_{[this](size_t limit_bytes) { return std::make_unique<V8Sandbox>(image_, limit_bytes); }};
};

}  // namespace

std::unique_ptr<Engine> start_engine(const Capacity& capacity) { return std::make_unique<V8Engine>(capacity); }

}  // namespace tfaas::engine

// Takes the place of V8's own, which ends the process when a function asks for an array or a table past V8's largest.
namespace v8::base {
[[noreturn, gnu::visibility("default")]] void FatalNoSecurityImpact(const char* /*format*/, ...) {
  tfaas::engine::park_or_abort();
}
}  // namespace v8::base
