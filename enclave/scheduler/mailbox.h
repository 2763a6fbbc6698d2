// How an instance reaches its function's state. Runs under the enclave's lock.
//
// These are no exchanges, as there are many and each has one answer, which comes even if the instance has gone.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>

#include "enclave/scheduler/call.h"

namespace tfaas {

// Where the answers wait for the instance.
struct Mailbox {
  struct Letter {
    engine::Event event;
    uint64_t call = 0;
    // For the request, and then for its answer.
    std::shared_ptr<Reservation> room;
  };

  std::shared_ptr<Allowance> allowance;
  // Called when it is no longer empty.
  std::function<void()> on_letter;
  std::deque<Letter> letters;
};

// Is given the kState effects of one request.
using StateServer = std::function<void(std::span<engine::Effect>, const CallRef&, const std::shared_ptr<Mailbox>&)>;

}  // namespace tfaas
