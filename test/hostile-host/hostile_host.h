// Serves callers on loopback through the real enclave, and lies to both. It never dials out.
#pragma once

#include <chrono>
#include <fstream>
#include <map>

#include "test/hostile-host/lying_ring.h"
#include "test/hostile-host/lying_store.h"

namespace tfaas::hostile {

class HostileHost : private boundary::Receiver {
 public:
  HostileHost(std::filesystem::path program, std::filesystem::path data_dir, uint64_t seed);

  [[nodiscard]] uint16_t port() const;
  // Until its standard input ends.
  void serve();

 private:
  struct Caller {
    boundary::FileDescriptor socket;
    size_t credit_bytes = boundary::kConnectionWindowBytes;
  };

  void begin_run();
  void end_run();
  bool is_run_spent();
  bool obey_command();
  void accept_caller();
  void read_caller(uint64_t connection);
  void move_clocks();
  int64_t wrong_offset_s();
  void on_socket_bytes(uint64_t connection, std::string_view bytes) override;
  bool on_message(std::string_view serialized) override;

  std::filesystem::path program_;
  std::filesystem::path data_dir_;
  std::ofstream seen_;  // All that comes out of the enclave.
  boundary::FileDescriptor listener_;
  Faults faults_;
  LyingStore store_{faults_};

  std::optional<EnclaveRun> run_;
  std::optional<LyingRing> ring_;
  bool is_ready_ = false;
  std::chrono::steady_clock::time_point last_heard_;
  std::map<uint64_t, Caller> callers_;
  uint64_t last_connection_ = 0;
};

}  // namespace tfaas::hostile
