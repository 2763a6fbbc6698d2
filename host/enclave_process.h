#pragma once

#include <uv.h>

#include <filesystem>
#include <functional>
#include <string>

#include "boundary/files.h"
#include "boundary/link.h"
#include "boundary/mapping.h"
#include "host/uv_handle.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

// One run of the enclave: its process, and rings that no other run has touched.
class EnclaveProcess {
 public:
  // `on_exit` gets a description of how the process ended, and may destroy this object.
  EnclaveProcess(uv_loop_t& loop, const std::filesystem::path& data_dir, boundary::Receiver& receiver,
                 std::function<void(const std::string&)> on_exit);

  void send(const proto::HostMessage& message) { link_.send_message(message.SerializeAsString()); }
  void send_socket_bytes(uint64_t connection, std::string_view bytes) { link_.send_socket_bytes(connection, bytes); }
  // The enclave keeps nothing that it has acknowledged, so it needs no gentler end.
  void kill();
  [[nodiscard]] int pid() const { return process_->get()->pid; }

 private:
  struct Pipe {
    static Pipe open();
    boundary::FileDescriptor read_end;
    boundary::FileDescriptor write_end;
  };

  void spawn(uv_loop_t& loop, const std::filesystem::path& data_dir);
  void exchange();
  void on_process_exit(int64_t status, int signal);

  boundary::Receiver& receiver_;
  std::function<void(const std::string&)> on_exit_;
  boundary::FileDescriptor memory_file_;
  boundary::Mapping memory_;
  Pipe enclave_doorbell_ = Pipe::open();
  Pipe host_doorbell_ = Pipe::open();
  boundary::Link link_;
  bool is_broken_ = false;
  UvHandle<uv_poll_t> doorbell_watcher_;
  UvHandle<uv_prepare_t> before_sleep_;
  UvHandle<uv_idle_t> keep_awake_;
  std::optional<UvHandle<uv_process_t>> process_;
};

}  // namespace tfaas::host
