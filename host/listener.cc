#include "host/listener.h"

#include <stdexcept>
#include <utility>

namespace tfaas::host {

Listener::Listener(uv_loop_t& loop, const Address& address, const std::string& option, std::function<void()> on_waiting)
    : loop_(loop), on_waiting_(std::move(on_waiting)), tcp_(loop, this, uv_tcp_init) {
  // Out of descriptors, libuv turns the waiting callers away with one that it keeps for that, and listens on.
  const auto on_connection = [](uv_stream_t* stream, int status) {
    if (status < 0) return;
    owner_of<Listener>(stream)->has_waiting_ = true;
    owner_of<Listener>(stream)->on_waiting_();
  };
  int status = uv_tcp_bind(tcp_.get(), address.get(), 0);
  if (status == 0) status = uv_listen(tcp_.stream(), 4096, on_connection);
  if (status != 0) {
    throw std::runtime_error("cannot listen on " + address.to_string() + ": " + uv_strerror(status) +
                             ". Choose another address with " + option + ".");
  }
  // Accepted sockets inherit both. The second finds the peers that vanished without a word.
  uv_tcp_nodelay(tcp_.get(), 1);
  uv_tcp_keepalive(tcp_.get(), 1, 60);
  sockaddr_storage bound{};
  int length = sizeof bound;
  uv_tcp_getsockname(tcp_.get(), reinterpret_cast<sockaddr*>(&bound), &length);
  address_ = Address(bound).to_string();
}

Tcp Listener::accept() {
  has_waiting_ = false;
  Tcp tcp = std::make_unique<UvHandle<uv_tcp_t>>(loop_, nullptr, uv_tcp_init);
  if (uv_accept(tcp_.stream(), tcp->stream()) != 0) return nullptr;
  return tcp;
}

}  // namespace tfaas::host
