#include "enclave/engine/engine.h"

#include "enclave/engine/spares.h"
#include "enclave/quickjs/counted_new.h"
#include "enclave/quickjs/sandbox.h"

namespace tfaas::quickjs {
namespace {

class Engine : public engine::Engine {
 public:
  [[nodiscard]] std::string_view name() const override { return "lean"; }
  [[nodiscard]] Result<> check_config(const proto::Manifest& manifest) const override {
    const std::array<std::pair<bool, std::string>, 5> keys{{{manifest.egress_size() > 0, "egress"},
                                                            {manifest.ca_certs_size() > 0, "caCerts"},
                                                            {manifest.has_jwt(), "jwt"},
                                                            {manifest.kv_namespaces_size() > 0, "kv"},
                                                            {manifest.record(), "record"}}};
    for (const auto& [is_set, key] : keys) {
      if (!is_set) continue;
      return bad_input(manifest.name() + " sets \"" + key + "\" in its config, which the lean engine does not have. " +
                       "Do without it, or use a host with the v8 engine. See docs/compatibility.md.");
    }
    return Ok{};
  }
  std::unique_ptr<engine::Sandbox> create_sandbox(FunctionRef function, size_t memory_limit_bytes) override {
    std::unique_ptr<Sandbox> sandbox = spares_.take(memory_limit_bytes);
    sandbox->assign(std::move(function));
    return sandbox;
  }
  [[nodiscard]] size_t memory_bytes() const override { return total_bytes_ + bytes_held_by_new(); }
  [[nodiscard]] size_t leaked_bytes() const override { return 0; }

 private:
  ApiBytecode api_ = compile_api();
  std::atomic<size_t> total_bytes_ = 0;
  engine::Spares<Sandbox> spares_{
      [this](size_t limit_bytes) { return std::make_unique<Sandbox>(api_, limit_bytes, total_bytes_); }};
};

}  // namespace
}  // namespace tfaas::quickjs

std::unique_ptr<tfaas::engine::Engine> tfaas::engine::start_engine(const Capacity&) {
  return std::make_unique<quickjs::Engine>();
}
