// Lets an enclave that dies tell its successor which function it was running.
#pragma once

#include <array>

#include "enclave/base/bytes.h"

namespace tfaas {

// From now on, a fatal signal first copies the thread's suspect, if it has one, to `note`.
void leave_note_on_crash(std::array<char, 32>& note);
// For each thread that runs functions, so that it can do so even when its stack has overflowed.
void reserve_crash_stack();

// Blamed if this thread crashes while it is alive.
class Suspect {
 public:
  explicit Suspect(const Bytes& tag);
  Suspect(const Suspect&) = delete;
  Suspect& operator=(const Suspect&) = delete;
  ~Suspect();
};

}  // namespace tfaas
