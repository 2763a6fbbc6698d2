#include "test/hostile-host/hostile_host.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <tuple>

namespace tfaas::hostile {
namespace {

boundary::FileDescriptor listen_on_loopback() {
  boundary::FileDescriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot make a socket");
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int yes = 1;
  setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), 64) != 0) {
    boundary::throw_errno("cannot listen");
  }
  return listener;
}

}  // namespace

HostileHost::HostileHost(std::filesystem::path program, std::filesystem::path data_dir, uint64_t seed)
    : program_(std::move(program)),
      data_dir_(std::move(data_dir)),
      seen_(data_dir_ / "seen.bin", std::ios::binary),
      listener_(listen_on_loopback()),
      faults_(seed) {}

uint16_t HostileHost::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

void HostileHost::serve() {
  begin_run();
  while (true) {
    if (!run_->link().drain(*this) || is_run_spent()) {
      end_run();
      begin_run();
    }
    move_clocks();
    run_->link().flush();

    // poll() skips a negative descriptor.
    std::vector<pollfd> watched{
        {STDIN_FILENO, POLLIN}, {run_->host_doorbell(), POLLIN}, {is_ready_ ? listener_.get() : -1, POLLIN}};
    std::vector<uint64_t> connections;
    for (const auto& [connection, caller] : callers_) {
      watched.push_back({caller.credit_bytes > 0 ? caller.socket.get() : -1, POLLIN});
      connections.push_back(connection);
    }
    poll(watched.data(), watched.size(), run_->link().prepare_to_sleep() ? 10 : 0);

    if (char ring = 0; watched[1].revents != 0) std::ignore = read(watched[1].fd, &ring, 1);
    if (watched[2].revents != 0) accept_caller();
    for (size_t i = 0; i < connections.size(); ++i) {
      if (watched[3 + i].revents != 0) read_caller(connections[i]);
    }
    if (watched[0].revents != 0 && !obey_command()) return end_run();
  }
}

bool HostileHost::obey_command() {
  char command = 0;
  if (read(STDIN_FILENO, &command, 1) != 1) return false;
  faults_.set_enabled(command == 'a');
  if (command == 'm') {
    run_->clock().wall_s += 60;
    std::cout << "minute\n" << std::flush;
  }
  if (command == 'h') {
    end_run();
    begin_run();
    std::cout << "honest\n" << std::flush;
  }
  return true;
}

void HostileHost::begin_run() {
  faults_.begin_run();
  store_.begin_run(faults_.strikes("start-rolled-back"));
  run_.emplace(program_, data_dir_, faults_.strikes("start-at-wrong-time") ? wrong_offset_s() : 0);
  ring_.emplace(*run_, faults_);
  is_ready_ = false;
  last_heard_ = std::chrono::steady_clock::now();

  proto::HostMessage message;
  proto::Start& start = *message.mutable_start();
  if (store_.sealed_realm()) start.set_sealed_realm(*store_.sealed_realm());
  start.set_memory_mb(1024);
  start.mutable_admission()->mutable_others()->set_max_functions(100);
  start.mutable_admission()->mutable_others()->set_max_bytes(uint64_t{1} << 30U);
  std::string serialized = message.SerializeAsString();
  if (faults_.strikes("start-corrupted")) faults_.corrupt(serialized);
  run_->link().send_message(serialized);
}

void HostileHost::end_run() {
  callers_.clear();
  const std::string ending = run_->end();
  seen_.write(reinterpret_cast<const char*>(&run_->memory()), sizeof(boundary::SharedMemory)).flush();
  std::cout << "exit " << ending << "\nclock-reads " << run_->clock().read_count << '\n' << std::flush;
}

// A fault may leave everyone waiting. Giving up on the run spares the test their timeouts.
bool HostileHost::is_run_spent() {
  const auto patience = std::chrono::milliseconds(is_ready_ ? 150 : 3000);
  const bool is_stuck = faults_.has_struck_this_run() && std::chrono::steady_clock::now() > last_heard_ + patience;
  return run_->has_exited() || is_stuck || faults_.wants_new_run();
}

void HostileHost::move_clocks() {
  if (faults_.strikes("move-wall-clock")) run_->clock().wall_s = wrong_offset_s();
  if (faults_.strikes("move-steady-clock")) run_->clock().steady_s = wrong_offset_s();
}

// Up to past 1970 and 2262, where a count of nanoseconds ends.
int64_t HostileHost::wrong_offset_s() {
  constexpr int64_t kYearS = 31'557'600;
  const int64_t distance_s = faults_.pick(std::array<int64_t, 6>{1, 40, 3600, kYearS, 100 * kYearS, 300 * kYearS});
  return faults_.below(2) == 0 ? distance_s : -distance_s;
}

void HostileHost::accept_caller() {
  callers_.emplace(++last_connection_, Caller{{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"}});
  proto::HostMessage message;
  message.mutable_opened()->set_connection(last_connection_);
  ring_->send(message);
}

void HostileHost::read_caller(uint64_t connection) {
  Caller& caller = callers_.at(connection);
  std::string bytes(std::min(caller.credit_bytes, boundary::kMaxRecordBytes), '\0');
  const ssize_t count = read(caller.socket.get(), bytes.data(), bytes.size());
  if (count > 0) {
    bytes.resize(static_cast<size_t>(count));
    caller.credit_bytes -= bytes.size();
    return ring_->send_socket_bytes(connection, std::move(bytes));
  }
  callers_.erase(connection);
  proto::HostMessage message;
  message.mutable_closed()->set_connection(connection);
  ring_->send(message);
}

void HostileHost::on_socket_bytes(uint64_t connection, std::string_view bytes) {
  seen_ << bytes;
  last_heard_ = std::chrono::steady_clock::now();
  faults_.tick();
  std::string reply(bytes);
  const auto caller = callers_.find(connection);
  // An upstream's part is to say the enclave's own words back to it.
  if (caller == callers_.end()) return ring_->send_socket_bytes(connection, std::move(reply));

  if (faults_.strikes("corrupt-reply")) faults_.corrupt(reply);
  if (faults_.strikes("repeat-reply")) reply += bytes;
  send(caller->second.socket.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
  proto::HostMessage message;
  message.mutable_credit()->set_connection(connection);
  message.mutable_credit()->set_bytes(static_cast<uint32_t>(bytes.size()));
  ring_->send(message);
}

bool HostileHost::on_message(std::string_view serialized) {
  seen_ << serialized;
  last_heard_ = std::chrono::steady_clock::now();
  proto::EnclaveMessage message;
  if (!message.ParseFromString(serialized)) return false;
  is_ready_ |= message.has_ready();
  if (message.has_closed()) callers_.erase(message.closed().connection());
  if (const auto caller = callers_.find(message.credit().connection()); caller != callers_.end()) {
    caller->second.credit_bytes += message.credit().bytes();
  }

  proto::HostMessage reply;
  if (message.has_store_request()) *reply.mutable_store_reply() = store_.answer(message.store_request());
  if (message.has_connect()) reply.mutable_opened()->set_connection(message.connect().connection());
  if (reply.body_case() != proto::HostMessage::BODY_NOT_SET) ring_->send(reply);
  return true;
}

}  // namespace tfaas::hostile
