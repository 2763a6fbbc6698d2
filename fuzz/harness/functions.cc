#include "fuzz/harness/functions.h"

#include <set>

#include "enclave/http/message.h"
#include "fuzz/harness/script.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace {

using engine::Effect;
using engine::EffectKind;
using engine::Event;
using engine::EventKind;

constexpr ByteView kEffectEnd = "|";

void check_request_lines(std::string_view lines) {
  take_line(lines);
  RequestHead head{std::string(take_line(lines)), std::string(take_line(lines))};
  require(is_well_formed(head) && parse_header_lines(lines), "a function gets only well-formed requests");
}

class FakeSandbox : public engine::Sandbox {
 public:
  FakeSandbox(FakeEngine& engine, std::string name) : engine_(engine), name_(std::move(name)) {
    ++engine_.sandbox_count;
  }
  ~FakeSandbox() override { --engine_.sandbox_count; }

  void deliver(const Event& event, std::vector<Effect>& effects) override {
    if (event.kind == EventKind::kRequest) check_request_lines(event.text);
    const bool is_start = event.kind == EventKind::kCall || event.kind == EventKind::kRequest;
    const bool has_input = event.kind == EventKind::kInput || (is_start && event.number == 1);
    const auto emit = [&](EffectKind kind, Bytes data = {}, std::string headers = {}) {
      effects.push_back({kind, event.id, 200, std::move(headers), std::move(data)});
    };
    if (event.kind == EventKind::kAbort) {
      emit(EffectKind::kThrow);
    } else if (name_ == "pipe") {
      if (is_start) emit(EffectKind::kStartStream);
      if (has_input && event.number == 1) piped_to_end_.insert(event.id);
      if (has_input) return emit(EffectKind::kWrite, event.data);
      emit(piped_to_end_.contains(event.id) ? EffectKind::kEnd : EffectKind::kRead);
    } else if (name_ != "echo" && name_ != "forge") {
      emit(EffectKind::kEnd, "early");
    } else if (!has_input) {
      if (is_start) emit(EffectKind::kReadAll);
    } else if (name_ == "echo") {
      emit(EffectKind::kEnd, event.data, to_lines({kEchoHeader, "1"}, {}));
    } else {
      forge(event, effects);
    }
  }

  void interrupt() override {}
  void supervise(bool) override {}
  [[nodiscard]] engine::Health health() const override { return engine::Health::kWell; }
  [[nodiscard]] size_t memory_bytes() const override { return 0; }

 private:
  // There is no network here, so it forges every kind up to kFetch. It does so once, or kRead could go on for ever.
  void forge(const Event& event, std::vector<Effect>& effects) {
    if (!forged_for_.insert(event.id).second || event.data.find(kEchoHeader) != Bytes::npos) return;
    for (ByteView list = event.data; !list.empty();) {
      ByteView bytes = take_until(list, kEffectEnd);
      const uint8_t kind = take_number(bytes);
      const auto number = take_number<uint16_t>(bytes);
      effects.push_back({.kind = static_cast<EffectKind>(kind % 16 % static_cast<int>(EffectKind::kFetch)),
                         .id = event.id + ((kind & 16U) != 0 ? 2 : 0),
                         .number = static_cast<double>(number),
                         .text = std::string(bytes),
                         .data = Bytes(bytes),
                         .data_is_text = (kind & 32U) != 0,
                         .is_too_large = (kind & 64U) != 0});
      Effect& effect = effects.back();
      // A real engine gives these two UTF-8.
      if (effect.kind == EffectKind::kThrow || effect.kind == EffectKind::kRefuse) {
        std::erase_if(effect.text, [](char c) { return c < 0; });
        effect.data = effect.text;
      }
    }
  }

  FakeEngine& engine_;
  std::string name_;
  std::set<uint64_t> piped_to_end_;
  std::set<uint64_t> forged_for_;
};

}  // namespace

Bytes forged(EffectKind kind, uint16_t value, ByteView text) {
  return (number(static_cast<uint8_t>(kind)) + number<uint16_t>(value)).append(text).append(kEffectEnd);
}

std::unique_ptr<engine::Sandbox> FakeEngine::create_sandbox(FunctionRef function, size_t) {
  has_run_private_function = has_run_private_function || !function->manifest.is_public();
  return std::make_unique<FakeSandbox>(*this, function->manifest.name());
}

}  // namespace tfaas::fuzz
