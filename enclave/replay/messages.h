// Events and effects in the form in which they are stored and sent.
#pragma once

#include <optional>

#include "enclave/engine/events.h"
#include "tfaas/replay.pb.h"

namespace tfaas {

proto::SandboxEvent to_message(const engine::Event& event);
// The kind is a valid one.
engine::Event from_message(proto::SandboxEvent message);
// All but its data. Nothing for an effect that no event or output depends on.
std::optional<proto::SandboxEffect> head_of(const engine::Effect& effect);

}  // namespace tfaas
