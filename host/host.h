// The untrusted half: keeps an enclave running, and gives it sockets and a store. All on one libuv loop.
#pragma once

#include <uv.h>

#include <memory>
#include <optional>
#include <string>

#include "host/data_folder.h"
#include "host/enclave_process.h"
#include "host/options.h"
#include "host/sockets.h"
#include "host/store_queue.h"
#include "host/uv_handle.h"

namespace tfaas::host {

class Host : private boundary::Receiver {
 public:
  Host(uv_loop_t& loop, Options options);

  // Serves until SIGTERM or SIGINT. Throws if there can be no enclave.
  void run();

 private:
  void listen();
  void start_enclave();
  void on_enclave_ready();
  void on_enclave_exit(const std::string& how);
  void accept_waiting();
  void stop();

  void on_socket_bytes(uint64_t connection, std::string_view bytes) override;
  bool on_message(std::string_view serialized) override;
  void on_store_request(proto::StoreRequest request);

  uv_loop_t& loop_;
  Options options_;
  DataFolder folder_;
  StoreQueue store_;
  UvHandle<uv_tcp_t> listener_;
  UvHandle<uv_timer_t> restart_timer_;
  UvHandle<uv_signal_t> on_terminate_;
  UvHandle<uv_signal_t> on_interrupt_;
  std::shared_ptr<EnclaveProcess> enclave_;
  std::unique_ptr<Sockets> sockets_;  // While the enclave is ready.

  std::string address_;
  bool has_waiting_connection_ = false;
  bool has_been_ready_ = false;
  bool is_stopping_ = false;
  uint64_t restart_delay_ms_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace tfaas::host
