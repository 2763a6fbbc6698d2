// Opens one outbound TCP connection. The name is resolved once, and only the addresses that were then
// checked are dialled, so that a name which changes its answer gains nothing.
#pragma once

#include <uv.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "host/egress_policy.h"
#include "host/uv_handle.h"

namespace tfaas::host {

class Dialer {
 public:
  // Gets a connection or a reason, from the loop, and may destroy the dialer. Destroying it first cancels it.
  using Callback = std::function<void(Tcp tcp, const std::string& failure)>;

  Dialer(uv_loop_t& loop, const EgressPolicy& policy, const std::string& host, uint32_t port, Callback on_done);
  // To an address of the operator's own choice, so with no lookup and no policy.
  Dialer(uv_loop_t& loop, const Address& address, Callback on_done);
  Dialer(const Dialer&) = delete;
  Dialer& operator=(const Dialer&) = delete;
  ~Dialer();

 private:
  void on_resolved(int status, const addrinfo* answers);
  void dial_next(std::string last_failure);
  void give_up_after(uint64_t timeout_ms);
  void finish(Tcp tcp, const std::string& failure);

  uv_loop_t& loop_;
  const EgressPolicy* policy_ = nullptr;
  Callback on_done_;
  uv_getaddrinfo_t* lookup_ = nullptr;  // It frees itself, as it may outlive this object.
  std::deque<Address> addresses_;
  Tcp tcp_;
  UvHandle<uv_timer_t> timer_;
};

}  // namespace tfaas::host
