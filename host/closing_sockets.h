// Callers' sockets that their enclave has done with, which may outlive it.
//
// Closing with unread input resets a connection, which can destroy the last reply on its way. So each of these
// sends what is left, and reads on until the peer closes too, or has had its time.
#pragma once

#include <uv.h>

#include <array>
#include <unordered_map>

#include "host/socket_budget.h"
#include "host/timer.h"
#include "host/uv_handle.h"

namespace tfaas::host {

class ClosingSockets {
 public:
  explicit ClosingSockets(uv_loop_t& loop) : loop_(loop), sweeper_(loop, [this] { sweep(); }) {}

  void add(Tcp tcp, Allowance::Slot slot);
  // True once each peer has acknowledged all that was written to it.
  [[nodiscard]] bool are_delivered() const;

 private:
  struct Closing {
    Tcp tcp;
    Allowance::Slot slot;
    uint64_t deadline_ms;
    bool is_delivered = false;
  };

  void sweep();

  uv_loop_t& loop_;
  Timer sweeper_;
  std::unordered_map<uv_stream_t*, Closing> sockets_;
  std::array<char, 65'536> ignored_input_{};
};

}  // namespace tfaas::host
