#pragma once

#include <uv.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "boundary/files.h"
#include "boundary/link.h"
#include "boundary/mapping.h"
#include "host/enclave_command.h"
#include "host/enclave_output.h"
#include "host/log.h"
#include "host/timer.h"
#include "host/uv_handle.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

// The process of one run of the enclave, with rings that no other run has touched.
class EnclaveProcess {
 public:
  struct Exit {
    bool is_clean;
    std::string how;
    std::string crash_note;  // Empty if it left none.
  };

  // `on_exit` may destroy this object.
  EnclaveProcess(uv_loop_t& loop, EnclaveCommand command, const Log& log, boundary::Receiver& receiver,
                 std::function<void(const Exit&)> on_exit);

  void send(const proto::HostMessage& message);
  // For news that is not worth waking the enclave for. It goes before whatever is sent next, or soon by itself.
  void send_unhurried(const proto::HostMessage& message);
  void send_socket_bytes(uint64_t connection, std::string_view bytes);
  void kill();
  [[nodiscard]] int pid() const { return process_->get()->pid; }

 private:
  struct Pipe {
    static Pipe open();
    boundary::FileDescriptor read_end;
    boundary::FileDescriptor write_end;
  };

  void spawn(EnclaveCommand command);
  void send_held();
  void exchange();
  void keep_awake();
  void read_output(const Pipe& pipe);
  void on_process_exit(int64_t status, int signal);

  uv_loop_t& loop_;
  const Log& log_;
  boundary::Receiver& receiver_;
  std::function<void(const Exit&)> on_exit_;
  boundary::FileDescriptor memory_file_;
  boundary::Mapping memory_;
  Pipe enclave_doorbell_ = Pipe::open();
  Pipe host_doorbell_ = Pipe::open();
  Pipe stderr_ = Pipe::open();
  std::string read_buffer_ = std::string(65'536, '\0');
  EnclaveOutput output_;
  boundary::Link link_;
  std::vector<std::string> held_messages_;
  Timer hold_timer_{loop_, [this] { send_held(); }};
  bool is_broken_ = false;
  UvHandle<uv_poll_t> doorbell_watcher_;
  UvHandle<uv_poll_t> stderr_watcher_;
  UvHandle<uv_prepare_t> before_sleep_;
  UvHandle<uv_idle_t> keep_awake_;
  std::optional<UvHandle<uv_process_t>> process_;
};

}  // namespace tfaas::host
