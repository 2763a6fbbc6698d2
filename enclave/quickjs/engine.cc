#include "enclave/engine/engine.h"

#include "enclave/quickjs/sandbox.h"

namespace tfaas::quickjs {
namespace {

class Engine : public engine::Engine {
 public:
  [[nodiscard]] std::string_view name() const override { return "lean"; }
  std::unique_ptr<engine::Sandbox> create_sandbox(FunctionRef function, size_t memory_limit_bytes) override {
    return std::make_unique<Sandbox>(api_, std::move(function), memory_limit_bytes, total_bytes_);
  }
  // Of the sandboxes alone, as nothing counts the rest of this enclave's allocations.
  [[nodiscard]] size_t memory_bytes() const override { return total_bytes_; }
  [[nodiscard]] size_t leaked_bytes() const override { return 0; }

 private:
  ApiBytecode api_ = compile_api();
  std::atomic<size_t> total_bytes_ = 0;
};

}  // namespace
}  // namespace tfaas::quickjs

std::unique_ptr<tfaas::engine::Engine> tfaas::engine::start_engine(const Capacity&) {
  return std::make_unique<quickjs::Engine>();
}
