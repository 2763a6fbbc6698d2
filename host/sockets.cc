#include "host/sockets.h"

#include <algorithm>
#include <string>
#include <utility>

namespace tfaas::host {

class Sockets::Socket : public std::enable_shared_from_this<Socket> {
 public:
  Socket(Sockets& all, uint64_t id, Tcp tcp, Allowance::Slot slot)
      : all_(all), id_(id), tcp_(std::move(tcp)), slot_(std::move(slot)) {
    tcp_->get()->data = this;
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

  // The last thing to do with this object.
  void close_gently() { all_.services_.closing_sockets.add(std::move(tcp_), std::move(slot_)); }

 private:
  struct Write {
    uv_write_t request;
    std::string bytes;
    std::weak_ptr<Socket> socket;
  };

  void on_read(std::string_view bytes) {
    all_.services_.counters.received_bytes += bytes.size();
    all_.enclave_.send_socket_bytes(id_, bytes);
    credit_bytes_ -= bytes.size();
    if (credit_bytes_ == 0) uv_read_stop(tcp_->stream());
  }

  void write_later(std::string_view bytes) {
    auto* write = new Write{{}, std::string(bytes), weak_from_this()};
    write->request.data = write;
    const uv_buf_t buffer{write->bytes.data(), write->bytes.size()};
    const auto on_done = [](uv_write_t* request, int status) {
      const std::unique_ptr<Write> done(owner_of<Write>(request));
      const std::shared_ptr<Socket> self = done->socket.lock();
      if (self == nullptr) return;
      if (status < 0) return self->drop();
      self->on_written(done->bytes.size());
    };
    if (uv_write(&write->request, tcp_->stream(), &buffer, 1, on_done) == 0) return;
    delete write;
    drop();
  }

  void on_written(size_t bytes) {
    all_.services_.counters.sent_bytes += bytes;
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
  Allowance::Slot slot_;
  size_t credit_bytes_ = 0;
  size_t owed_credit_bytes_ = 0;
};

Sockets::Sockets(Services& services, EnclaveProcess& enclave) : services_(services), enclave_(enclave) {}

Sockets::~Sockets() {
  while (!sockets_.empty()) close(sockets_.begin()->first);
}

void Sockets::accept(Tcp tcp, Allowance::Slot slot) {
  ++services_.counters.connections_accepted;
  adopt(++last_id_, std::move(tcp), std::move(slot));
}

void Sockets::connect(const proto::Connect& request) {
  const uint64_t id = request.connection();
  const Allowance::Slot slot = services_.socket_budget.outbound.take();
  if (!slot) return report_closed(id, "the host has too many outbound connections open");
  const auto on_done = [this, id, slot](Tcp tcp, const std::string& failure) {
    if (tcp) uv_tcp_nodelay(tcp->get(), 1);
    if (tcp) adopt(id, std::move(tcp), slot);
    if (!failure.empty()) report_closed(id, failure);
    dialers_.erase(id);
  };
  const Options& options = services_.options;
  dialers_[id] = options.fetch_mock ? std::make_unique<Dialer>(services_.loop, *options.fetch_mock, on_done)
                                    : std::make_unique<Dialer>(services_.loop, options.egress_policy, request.host(),
                                                               request.port(), on_done);
}

void Sockets::adopt(uint64_t connection, Tcp tcp, Allowance::Slot slot) {
  sockets_[connection] = std::make_shared<Socket>(*this, connection, std::move(tcp), std::move(slot));
  proto::HostMessage message;
  message.mutable_opened()->set_connection(connection);
  report(connection, message);
}

void Sockets::report_closed(uint64_t connection, const std::string& reason) {
  proto::HostMessage message;
  message.mutable_closed()->set_connection(connection);
  message.mutable_closed()->set_reason(reason);
  report(connection, message);
}

// A function waits for news of an outbound connection. A caller's first bytes are about to wake the enclave anyway.
void Sockets::report(uint64_t connection, const proto::HostMessage& message) {
  if (is_caller(connection)) return enclave_.send_unhurried(message);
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
  const auto entry = sockets_.extract(connection);
  // The enclave closes an outbound connection only when it wants no more of it.
  if (entry && is_caller(connection)) entry.mapped()->close_gently();
}

Sockets::Socket* Sockets::find(uint64_t connection) {
  const auto found = sockets_.find(connection);
  return found == sockets_.end() ? nullptr : found->second.get();
}

}  // namespace tfaas::host
