// Moves ciphertext between TCP sockets and one run of the enclave, within each connection's credit.
#pragma once

#include <uv.h>

#include <array>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "boundary/layout.h"
#include "host/dialer.h"
#include "host/enclave_process.h"
#include "host/services.h"

namespace tfaas::host {

class Sockets {
 public:
  Sockets(Services& services, EnclaveProcess& enclave);
  // Callers still get what was written to them.
  ~Sockets();

  void accept(Tcp tcp, Allowance::Slot slot);

  // What the enclave asks for. Each does nothing for a connection that has gone meanwhile.
  void connect(const proto::Connect& request);
  void write(uint64_t connection, std::string_view bytes);
  void add_credit(uint64_t connection, size_t bytes);
  void close(uint64_t connection);

 private:
  class Socket;

  void adopt(uint64_t connection, Tcp tcp, Allowance::Slot slot);
  void report_closed(uint64_t connection, const std::string& reason);
  void report(uint64_t connection, const proto::HostMessage& message);
  [[nodiscard]] bool is_caller(uint64_t connection) const { return connection <= last_id_; }
  Socket* find(uint64_t connection);

  Services& services_;
  EnclaveProcess& enclave_;
  uint64_t last_id_ = 0;
  std::unordered_map<uint64_t, std::unique_ptr<Dialer>> dialers_;
  std::unordered_map<uint64_t, std::shared_ptr<Socket>> sockets_;
  std::array<char, boundary::kMaxRecordBytes> read_buffer_{};
};

}  // namespace tfaas::host
