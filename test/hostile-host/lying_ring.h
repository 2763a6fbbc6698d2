// The way into one run of the enclave, and the faults that strike there.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "test/hostile-host/enclave_run.h"
#include "test/hostile-host/faults.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::hostile {

class LyingRing {
 public:
  LyingRing(EnclaveRun& run, Faults& faults) : run_(run), faults_(faults) {}

  void send(const proto::HostMessage& message) { send_record({std::nullopt, message.SerializeAsString()}); }
  void send_socket_bytes(uint64_t connection, std::string bytes);

 private:
  struct Record {
    std::optional<uint64_t> connection;  // Absent for a message.
    std::string payload;
  };

  void send_record(Record record);
  void write(const Record& record);
  void publish(uint64_t position, size_t payload_bytes);
  // Publishes the record at `position`, and goes on changing shared memory until the enclave has read it.
  void race(uint64_t position, const std::function<void()>& flip);
  void race_headers();
  void flip_bits(uint64_t position, uint64_t mask);
  proto::HostMessage forge_message();

  EnclaveRun& run_;
  Faults& faults_;
  std::optional<Record> held_back_;
  uint64_t last_connection_ = 1;
};

}  // namespace tfaas::hostile
