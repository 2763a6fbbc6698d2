// For tests: an engine whose sandboxes do what a call's input says, and a network that leads nowhere.
#pragma once

#include <functional>
#include <set>

#include "enclave/scheduler/scheduler.h"

namespace tfaas {

class FakeEngine : public engine::Engine, public Network {
 public:
  static constexpr size_t kSandboxBytes = 50 * kMiB;

  [[nodiscard]] std::string_view name() const override { return "fake"; }
  std::unique_ptr<engine::Sandbox> create_sandbox(FunctionRef function, size_t) override {
    return std::make_unique<Sandbox>(*this, std::move(function));
  }
  [[nodiscard]] size_t memory_bytes() const override {
    size_t total_bytes = 0;
    for (const std::string& id : alive) total_bytes += bytes_of(id);
    return total_bytes;
  }
  [[nodiscard]] size_t leaked_bytes() const override { return leaked; }
  std::unique_ptr<Egress> open_egress(FunctionRef) override { return nullptr; }

  std::multiset<std::string> alive;  // By their functions' ids.
  std::vector<std::string> started_calls;
  std::function<void()> during_call = [] {};
  size_t leaked = 0;

 private:
  static size_t bytes_of(std::string_view id) { return id.ends_with("small") ? kMiB : kSandboxBytes; }

  class Sandbox : public engine::Sandbox {
   public:
    Sandbox(FakeEngine& engine, FunctionRef function) : engine_(engine), function_(std::move(function)) {
      engine_.alive.insert(function_->id);
    }
    ~Sandbox() override { engine_.alive.erase(engine_.alive.find(function_->id)); }

    void deliver(const engine::Event& event, std::vector<engine::Effect>& effects) override {
      if (event.kind == engine::EventKind::kRequest)
        effects.push_back({.kind = engine::EffectKind::kReadAll, .id = event.id});
      if (event.kind != engine::EventKind::kCall) return;
      engine_.started_calls.push_back(function_->id);
      engine_.during_call();
      if (event.data != "hang") effects.push_back({.kind = engine::EffectKind::kEnd, .id = event.id});
    }
    void interrupt() override {}
    void supervise(bool) override {}
    [[nodiscard]] engine::Health health() const override { return engine::Health::kWell; }
    [[nodiscard]] size_t memory_bytes() const override { return bytes_of(function_->id); }

   private:
    FakeEngine& engine_;
    FunctionRef function_;
  };
};

}  // namespace tfaas
