#pragma once

#include <uv.h>

#include <functional>
#include <string>

#include "host/address.h"
#include "host/uv_handle.h"

namespace tfaas::host {

// A listening socket. Until accept() takes the connection that waits, later ones stay in the kernel's queue.
class Listener {
 public:
  // Throws, and names the command's `option`, if the address cannot be had.
  Listener(uv_loop_t& loop, const Address& address, const std::string& option, std::function<void()> on_waiting);

  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] bool has_waiting() const { return has_waiting_; }
  // Null if the connection has failed meanwhile.
  Tcp accept();

 private:
  uv_loop_t& loop_;
  std::function<void()> on_waiting_;
  UvHandle<uv_tcp_t> tcp_;
  std::string address_;
  bool has_waiting_ = false;
};

}  // namespace tfaas::host
