#include "host/dialer.h"

#include <cstring>
#include <utility>

namespace tfaas::host {
namespace {

constexpr uint64_t kTimeoutMs = 10'000;
// For an address that has others behind it, as when IPv6 is offered but goes nowhere.
constexpr uint64_t kEarlyTimeoutMs = 2'000;

}  // namespace

Dialer::Dialer(uv_loop_t& loop, const EgressPolicy& policy, const std::string& host, uint32_t port, Callback on_done)
    : loop_(loop),
      policy_(&policy),
      on_done_(std::move(on_done)),
      lookup_(new uv_getaddrinfo_t{}),
      timer_(loop, this, uv_timer_init) {
  lookup_->data = this;
  const auto on_answer = [](uv_getaddrinfo_t* request, int status, addrinfo* answers) {
    if (auto* self = owner_of<Dialer>(request)) self->on_resolved(status, answers);
    uv_freeaddrinfo(answers);
    delete request;
  };
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const bool has_begun =
      uv_getaddrinfo(&loop, lookup_, on_answer, host.c_str(), std::to_string(port).c_str(), &hints) == 0;
  if (!has_begun) delete std::exchange(lookup_, nullptr);
  give_up_after(has_begun ? kTimeoutMs : 0);
}

Dialer::Dialer(uv_loop_t& loop, const Address& address, Callback on_done)
    : loop_(loop), on_done_(std::move(on_done)), addresses_{address}, timer_(loop, this, uv_timer_init) {
  // That moves on to the first address, from the loop.
  give_up_after(0);
}

Dialer::~Dialer() {
  if (lookup_ == nullptr) return;
  lookup_->data = nullptr;
  uv_cancel(reinterpret_cast<uv_req_t*>(lookup_));
}

void Dialer::on_resolved(int status, const addrinfo* answers) {
  lookup_ = nullptr;
  if (status != 0) return finish(nullptr, std::string("the name does not resolve (") + uv_err_name(status) + ")");
  for (; answers != nullptr; answers = answers->ai_next) {
    sockaddr_storage storage{};
    std::memcpy(&storage, answers->ai_addr, answers->ai_addrlen);
    if (policy_->allows(Address(storage))) addresses_.emplace_back(storage);
  }
  // The address itself stays unsaid, as it would map the operator's network.
  dial_next("it refuses loopback, private and link-local addresses unless it is started with --allow-egress");
}

void Dialer::dial_next(std::string last_failure) {
  const auto on_connect = [](uv_connect_t* request, int status) {
    auto* self = owner_of<Dialer>(request->handle);
    delete request;
    if (self == nullptr) return;
    if (status != 0) return self->dial_next(std::string(uv_strerror(status)) + " (" + uv_err_name(status) + ")");
    self->finish(std::move(self->tcp_), "");
  };
  while (!addresses_.empty()) {
    tcp_ = std::make_unique<UvHandle<uv_tcp_t>>(loop_, this, uv_tcp_init);
    auto* request = new uv_connect_t;
    const int status = uv_tcp_connect(request, tcp_->get(), addresses_.front().get(), on_connect);
    addresses_.pop_front();
    if (status == 0) return give_up_after(addresses_.empty() ? kTimeoutMs : kEarlyTimeoutMs);
    delete request;
    last_failure = uv_strerror(status);
  }
  finish(nullptr, last_failure);
}

void Dialer::give_up_after(uint64_t timeout_ms) {
  const auto on_timeout = [](uv_timer_t* timer) {
    owner_of<Dialer>(timer)->dial_next("the server could not be reached in time");
  };
  uv_timer_start(timer_.get(), on_timeout, timeout_ms, 0);
}

void Dialer::finish(Tcp tcp, const std::string& failure) { std::exchange(on_done_, nullptr)(std::move(tcp), failure); }

}  // namespace tfaas::host
