#include "enclave/replay/steering.h"

#include "enclave/base/limits.h"
#include "enclave/replay/messages.h"

namespace tfaas {
namespace {

// As for Call.input_streams in channel.proto.
constexpr size_t kValuePrefixBytes = 5;
constexpr size_t kMaxSteeredEventBytes = 2 * kMiB;

engine::Effect report(uint64_t call_id, std::vector<engine::Effect> effects) {
  proto::SandboxEffects message;
  for (engine::Effect& effect : effects) {
    std::optional<proto::SandboxEffect> head = head_of(effect);
    if (!head) continue;
    head->set_data(std::move(effect.data));
    *message.add_effects() = std::move(*head);
  }
  const bool fits = message.ByteSizeLong() <= kMaxValueBytes;
  return {.kind = engine::EffectKind::kWrite,
          .id = call_id,
          .data = fits ? message.SerializeAsString() : "",
          .is_too_large = !fits};
}

}  // namespace

void Steering::before(engine::Event& event) {
  using enum engine::EventKind;
  call_id_ = event.id;
  if (event.kind == kInput) input_ += event.data;
  is_input_ended_ |= event.kind == kAbort || (event.kind == kInput && event.number == 1);
  std::optional<engine::Event> steered = event.kind == kInput || event.kind == kRoom ? take_event() : std::nullopt;
  is_delivering_ = steered.has_value();
  // No exchange has the id 0, so the function notices nothing of this one.
  event = std::move(steered).value_or(engine::Event{.kind = kRoom, .data_is_text = true});
}

std::optional<engine::Event> Steering::take_event() {
  if (input_.size() < kValuePrefixBytes) return std::nullopt;
  const size_t size_bytes = read_u32_be(ByteView(input_).substr(1));
  is_malformed_ = size_bytes > kMaxSteeredEventBytes;
  if (is_malformed_ || input_.size() < kValuePrefixBytes + size_bytes) return std::nullopt;
  proto::SandboxEvent message;
  is_malformed_ = !message.ParseFromString(ByteView(input_).substr(kValuePrefixBytes, size_bytes)) ||
                  !proto::SandboxEvent::Kind_IsValid(message.kind());
  input_.erase(0, kValuePrefixBytes + size_bytes);
  return is_malformed_ ? std::nullopt : std::optional(from_message(std::move(message)));
}

void Steering::after(std::vector<engine::Effect>& effects) {
  using enum engine::EffectKind;
  std::vector<engine::Effect> caused = std::exchange(effects, {});
  if (!std::exchange(has_started_, true)) effects.push_back({.kind = kStartStream, .id = call_id_});
  if (is_delivering_) {
    effects.push_back(report(call_id_, std::move(caused)));
  } else if (is_malformed_) {
    effects.push_back({.kind = kRefuse,
                       .id = call_id_,
                       .number = double{proto::ERROR_CODE_BAD_INPUT},
                       .text = "An event is malformed. Use the host's tfaas."});
  } else {
    effects.push_back({.kind = is_input_ended_ ? kEnd : kRead, .id = call_id_});
  }
}

}  // namespace tfaas
