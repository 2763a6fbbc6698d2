#include "host/host.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <utility>

#include "host/log.h"

namespace tfaas::host {

Host::Host(uv_loop_t& loop, Options options)
    : loop_(loop),
      options_(std::move(options)),
      folder_(options_.data_dir),
      store_(loop, folder_),
      listener_(loop, this, uv_tcp_init),
      restart_timer_(loop, this, uv_timer_init),
      on_terminate_(loop, this, uv_signal_init),
      on_interrupt_(loop, this, uv_signal_init) {}

void Host::run() {
  const auto on_signal = [](uv_signal_t* handle, int) { owner_of<Host>(handle)->stop(); };
  uv_signal_start(on_terminate_.get(), on_signal, SIGTERM);
  uv_signal_start(on_interrupt_.get(), on_signal, SIGINT);
  listen();
  start_enclave();
  uv_run(&loop_, UV_RUN_DEFAULT);
  if (failure_) throw std::runtime_error(*failure_);
  log("info", "stopped");
}

void Host::listen() {
  const auto on_connection = [](uv_stream_t* listener, int status) {
    if (status < 0) return log("error", std::string("cannot accept a connection: ") + uv_strerror(status));
    owner_of<Host>(listener)->has_waiting_connection_ = true;
    owner_of<Host>(listener)->accept_waiting();
  };
  int status = uv_tcp_bind(listener_.get(), options_.listen.get(), 0);
  if (status == 0) status = uv_listen(listener_.stream(), 4096, on_connection);
  if (status != 0) {
    throw std::runtime_error("cannot listen on " + options_.listen.to_string() + ": " + uv_strerror(status) +
                             ". Choose another address with --listen.");
  }
  sockaddr_storage bound{};
  int length = sizeof bound;
  uv_tcp_getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&bound), &length);
  address_ = Address(bound).to_string();
}

// While there is no enclave, callers wait in the kernel's backlog rather than being refused.
void Host::accept_waiting() {
  if (sockets_ && std::exchange(has_waiting_connection_, false)) sockets_->accept(listener_.stream());
}

void Host::start_enclave() {
  if (is_stopping_) return;
  try {
    proto::HostMessage message;
    proto::Start& start = *message.mutable_start();
    if (const auto sealed = boundary::read_file(folder_.sealed_realm())) start.set_sealed_realm(*sealed);
    start.mutable_tls_names()->Assign(options_.tls_names.begin(), options_.tls_names.end());
    if (!start.has_sealed_realm() && !options_.listen.is_wildcard()) start.add_tls_names(options_.listen.ip());
    start.set_memory_mb(4096);
    proto::Quota quota;
    quota.set_max_functions(100'000);
    quota.set_max_bytes(uint64_t{1} << 34U);
    for (const std::string& id : options_.admitted_providers) (*start.mutable_admission()->mutable_providers())[id] = quota;
    if (options_.admitted_providers.empty()) *start.mutable_admission()->mutable_others() = quota;

    boundary::Receiver& receiver = *this;
    enclave_ = std::make_shared<EnclaveProcess>(loop_, folder_.path(), receiver,
                                                [this](const std::string& how) { on_enclave_exit(how); });
    enclave_->send(message);
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    stop();
  }
}

void Host::on_enclave_ready() {
  sockets_ = std::make_unique<Sockets>(loop_, *enclave_, options_.egress_policy);
  restart_delay_ms_ = 0;
  const std::string status = folder_.publish_status(address_, enclave_->pid());
  if (!std::exchange(has_been_ready_, true)) std::cout << status << std::flush;
  log("info", "the enclave is ready on " + address_);
  accept_waiting();
}

void Host::on_enclave_exit(const std::string& how) {
  sockets_.reset();
  enclave_.reset();
  if (!is_stopping_ && !has_been_ready_ && !failure_) failure_ = "the enclave " + how + " before it was ready";
  if (is_stopping_ || failure_) return stop();

  log("error", "the enclave " + how + "; starting another");
  const auto restart = [](uv_timer_t* timer) {
    // The next run must see all that the last one wrote.
    auto* self = owner_of<Host>(timer);
    self->store_.after_pending([self] { self->start_enclave(); });
  };
  uv_timer_start(restart_timer_.get(), restart, restart_delay_ms_, 0);
  restart_delay_ms_ = std::clamp<uint64_t>(restart_delay_ms_ * 2, 50, 5000);
}

void Host::stop() {
  is_stopping_ = true;
  if (enclave_) return enclave_->kill();
  uv_timer_stop(restart_timer_.get());
  store_.after_pending([this] { uv_stop(&loop_); });
}

void Host::on_socket_bytes(uint64_t connection, std::string_view bytes) {
  if (sockets_) sockets_->write(connection, bytes);
}

bool Host::on_message(std::string_view serialized) {
  proto::EnclaveMessage message;
  if (!message.ParseFromString(serialized)) return false;
  if (message.has_store_request()) {
    on_store_request(std::move(*message.mutable_store_request()));
  } else if (message.has_fatal()) {
    failure_ = message.fatal().reason();
  } else if (message.has_ready() && !sockets_) {
    on_enclave_ready();
  } else if (message.has_connect() && sockets_) {
    sockets_->connect(message.connect());
  } else if (message.has_credit() && sockets_) {
    sockets_->add_credit(message.credit().connection(), message.credit().bytes());
  } else if (message.has_closed() && sockets_) {
    sockets_->close(message.closed().connection());
  } else {
    return false;
  }
  return true;
}

void Host::on_store_request(proto::StoreRequest request) {
  store_.submit(std::move(request), [asker = std::weak_ptr(enclave_)](proto::StoreReply reply) {
    proto::HostMessage message;
    *message.mutable_store_reply() = std::move(reply);
    if (const auto enclave = asker.lock()) enclave->send(message);
  });
}

}  // namespace tfaas::host
