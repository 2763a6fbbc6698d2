#include "host/sockets.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

namespace tfaas::host {

class Sockets::Socket {
 public:
  Socket(Sockets& all, uint64_t id, Tcp tcp) : all_(all), id_(id), tcp_(std::move(tcp)) {
    tcp_->get()->data = this;
    uv_tcp_nodelay(tcp_->get(), 1);
    add_credit(boundary::kConnectionWindowBytes);
  }

  void add_credit(size_t bytes) {
    const bool was_paused = credit_bytes_ == 0;
    credit_bytes_ += bytes;
    if (!was_paused) return;
    const auto lend_buffer = [](uv_handle_t* handle, size_t, uv_buf_t* buffer) {
      auto* self = owner_of<Socket>(handle);
      auto& memory = self->all_.read_buffer_;
      *buffer = {memory.data(), std::min(memory.size(), self->credit_bytes_)};
    };
    uv_read_start(tcp_->stream(), lend_buffer, [](uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
      if (count < 0) return owner_of<Socket>(stream)->drop();
      owner_of<Socket>(stream)->on_read({buffer->base, static_cast<size_t>(count)});
    });
  }

  void write(std::string_view bytes) {
    uv_buf_t buffer{const_cast<char*>(bytes.data()), bytes.size()};
    const int status = uv_try_write(tcp_->stream(), &buffer, 1);
    if (status < 0 && status != UV_EAGAIN) return drop();
    const auto written_bytes = static_cast<size_t>(std::max(status, 0));
    on_written(written_bytes);
    if (written_bytes < bytes.size()) write_later(bytes.substr(written_bytes));
  }

  // Closing with unread input resets the connection, which can destroy the last reply on its way. So
  // this sends the rest, and reads on until the peer closes too, or has had its time.
  void linger() {
    constexpr uint64_t kLingerMs = 30'000;
    linger_timer_.emplace(all_.loop_, this, uv_timer_init);
    uv_timer_start(linger_timer_->get(), [](uv_timer_t* timer) { owner_of<Socket>(timer)->drop(); }, kLingerMs, 0);
    add_credit(boundary::kConnectionWindowBytes);
    auto* request = new uv_shutdown_t;
    if (uv_shutdown(request, tcp_->stream(), [](uv_shutdown_t* done, int) { delete done; }) != 0) delete request;
  }

 private:
  struct Write {
    uv_write_t request;
    std::string bytes;
  };

  void on_read(std::string_view bytes) {
    if (linger_timer_) return;
    all_.enclave_.send_socket_bytes(id_, bytes);
    credit_bytes_ -= bytes.size();
    if (credit_bytes_ == 0) uv_read_stop(tcp_->stream());
  }

  void write_later(std::string_view bytes) {
    auto* write = new Write{{}, std::string(bytes)};
    write->request.data = write;
    const uv_buf_t buffer{write->bytes.data(), write->bytes.size()};
    const auto on_done = [](uv_write_t* request, int status) {
      const std::unique_ptr<Write> done(owner_of<Write>(request));
      auto* self = owner_of<Socket>(request->handle);
      if (self == nullptr) return;
      if (status < 0) return self->drop();
      self->on_written(done->bytes.size());
    };
    if (uv_write(&write->request, tcp_->stream(), &buffer, 1, on_done) == 0) return;
    delete write;
    drop();
  }

  void on_written(size_t bytes) {
    owed_credit_bytes_ += bytes;
    if (owed_credit_bytes_ < boundary::kCreditStepBytes) return;
    proto::HostMessage message;
    message.mutable_credit()->set_connection(id_);
    message.mutable_credit()->set_bytes(static_cast<uint32_t>(std::exchange(owed_credit_bytes_, 0)));
    all_.enclave_.send(message);
  }

  // Destroys this object.
  void drop() {
    all_.report_closed(id_, "");
    all_.sockets_.erase(uint64_t{id_});
  }

  Sockets& all_;
  uint64_t id_;
  Tcp tcp_;
  std::optional<UvHandle<uv_timer_t>> linger_timer_;
  size_t credit_bytes_ = 0;
  size_t owed_credit_bytes_ = 0;
};

Sockets::Sockets(uv_loop_t& loop, EnclaveProcess& enclave, const EgressPolicy& egress_policy)
    : loop_(loop), enclave_(enclave), egress_policy_(egress_policy) {}

Sockets::~Sockets() = default;

void Sockets::accept(uv_stream_t* listener) {
  Tcp tcp = std::make_unique<UvHandle<uv_tcp_t>>(loop_, nullptr, uv_tcp_init);
  if (uv_accept(listener, tcp->stream()) == 0) adopt(++last_id_, std::move(tcp));
}

void Sockets::connect(const proto::Connect& request) {
  const uint64_t id = request.connection();
  const auto on_done = [this, id](Tcp tcp, const std::string& failure) {
    if (tcp) adopt(id, std::move(tcp));
    if (!failure.empty()) report_closed(id, failure);
    dialers_.erase(id);
  };
  dialers_[id] = std::make_unique<Dialer>(loop_, egress_policy_, request.host(), request.port(), on_done);
}

void Sockets::adopt(uint64_t connection, Tcp tcp) {
  sockets_[connection] = std::make_unique<Socket>(*this, connection, std::move(tcp));
  proto::HostMessage message;
  message.mutable_opened()->set_connection(connection);
  enclave_.send(message);
}

void Sockets::report_closed(uint64_t connection, const std::string& reason) {
  proto::HostMessage message;
  message.mutable_closed()->set_connection(connection);
  message.mutable_closed()->set_reason(reason);
  enclave_.send(message);
}

void Sockets::write(uint64_t connection, std::string_view bytes) {
  if (Socket* socket = find(connection)) socket->write(bytes);
}

void Sockets::add_credit(uint64_t connection, size_t bytes) {
  if (Socket* socket = find(connection)) socket->add_credit(bytes);
}

void Sockets::close(uint64_t connection) {
  dialers_.erase(connection);
  // The enclave closes an outbound connection only when it wants no more of it.
  if (connection > last_id_) sockets_.erase(connection);
  if (Socket* socket = find(connection)) socket->linger();
}

Sockets::Socket* Sockets::find(uint64_t connection) {
  const auto found = sockets_.find(connection);
  return found == sockets_.end() ? nullptr : found->second.get();
}

}  // namespace tfaas::host
