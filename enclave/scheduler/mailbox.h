// Where the answers to an instance's requests of its function's state wait for it. Runs under the enclave's lock.
//
// These are no exchanges, as there are many and each has one answer, which comes even if the instance has gone.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "enclave/engine/events.h"
#include "enclave/scheduler/allowance.h"

namespace tfaas {

struct Mailbox {
  struct Letter {
    engine::Event event;
    uint64_t call = 0;
    // For the request, and then for its answer.
    std::shared_ptr<Reservation> room;
  };

  std::shared_ptr<Allowance> allowance;
  std::function<void()> on_letter;
  std::deque<Letter> letters;
};

}  // namespace tfaas
