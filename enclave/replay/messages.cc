#include "enclave/replay/messages.h"

namespace tfaas {
namespace {

// Records outlive this runtime, so no kind of event may get another number.
static_assert(static_cast<int>(engine::EventKind::kWake) == proto::SandboxEvent::WAKE);

std::optional<proto::SandboxEffect::Kind> followed_kind(engine::EffectKind kind) {
  using enum engine::EffectKind;
  using Message = proto::SandboxEffect;
  constexpr std::pair<engine::EffectKind, Message::Kind> kKinds[] = {
      {kRead, Message::READ},     {kReadAll, Message::READ},  {kWrite, Message::WRITE},
      {kEnd, Message::END},       {kThrow, Message::THROW},   {kStartStream, Message::START_STREAM},
      {kRefuse, Message::REFUSE}, {kLinger, Message::LINGER}, {kForget, Message::FORGET},
      {kFetch, Message::FETCH},   {kInvoke, Message::INVOKE}, {kWakeAt, Message::WAKE_AT},
      {kState, Message::STATE}};
  for (const auto& [own, stored] : kKinds) {
    if (own == kind) return stored;
  }
  return std::nullopt;
}

}  // namespace

proto::SandboxEvent to_message(const engine::Event& event) {
  proto::SandboxEvent message;
  message.set_kind(static_cast<proto::SandboxEvent::Kind>(event.kind));
  message.set_id(event.id);
  message.set_number(event.number);
  message.set_text(event.text);
  message.set_data(event.data);
  message.set_data_is_text(event.data_is_text);
  message.set_now_ms(event.now_ms);
  message.set_seed(event.seed);
  return message;
}

engine::Event from_message(proto::SandboxEvent message) {
  return {.kind = static_cast<engine::EventKind>(message.kind()),
          .id = message.id(),
          .number = message.number(),
          .text = std::move(*message.mutable_text()),
          .data = std::move(*message.mutable_data()),
          .data_is_text = message.data_is_text(),
          .now_ms = message.now_ms(),
          .seed = std::move(*message.mutable_seed())};
}

std::optional<proto::SandboxEffect> head_of(const engine::Effect& effect) {
  const std::optional<proto::SandboxEffect::Kind> kind = followed_kind(effect.kind);
  if (!kind) return std::nullopt;
  proto::SandboxEffect head;
  head.set_kind(*kind);
  head.set_id(effect.id);
  // A read's are only hints, which a runtime is free to change.
  if (*kind != proto::SandboxEffect::READ) {
    head.set_number(effect.number);
    head.set_text(effect.text);
  }
  head.set_data_is_text(effect.data_is_text);
  head.set_is_too_large(effect.is_too_large);
  return head;
}

}  // namespace tfaas
