// A function's side of its state: kState effects in, and events out. enclave/api/state/wire.ts is the other side.
#pragma once

#include "enclave/scheduler/mailbox.h"
#include "enclave/state/states.h"

namespace tfaas::state {

// `parts` are the effects of one request. Its answer goes to the mailbox, and the state's checkpoint to the caller.
void serve_effects(States& states, std::span<engine::Effect> parts, const CallRef& call,
                   const std::shared_ptr<Mailbox>& mailbox);

}  // namespace tfaas::state
