// A byte on standard input or output: of the ways to wake another process, one that a library OS passes on.
#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <tuple>

#include "boundary/layout.h"

namespace tfaas {

inline void ring_host_doorbell() { std::ignore = write(STDOUT_FILENO, &boundary::kDoorbellByte, 1); }

// False once the host has gone.
inline bool wait_for_doorbell() {
  std::array<char, 64> rings{};
  const ssize_t count = read(STDIN_FILENO, rings.data(), rings.size());
  return count > 0 || (count < 0 && errno == EINTR);
}

}  // namespace tfaas
