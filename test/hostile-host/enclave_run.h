// One process of the real enclave program, and the memory that it shares.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>

#include "boundary/link.h"
#include "boundary/mapping.h"
#include "test/hostile-host/clock_offsets.h"

namespace tfaas::hostile {

class EnclaveRun {
 public:
  EnclaveRun(const std::filesystem::path& program, const std::filesystem::path& data_dir, int64_t wall_offset_s);
  EnclaveRun(const EnclaveRun&) = delete;
  EnclaveRun& operator=(const EnclaveRun&) = delete;
  ~EnclaveRun();

  [[nodiscard]] boundary::SharedMemory& memory() const { return *memory_; }
  [[nodiscard]] ClockOffsets& clock() const { return *clock_; }
  boundary::Link& link() { return link_; }
  [[nodiscard]] int host_doorbell() const { return host_doorbell_->get(); }
  void ring() const;

  bool has_exited();
  // Leaves the enclave as a host that died would, and says how its process ended.
  std::string end();

 private:
  boundary::FileDescriptor memory_file_;
  boundary::FileDescriptor clock_file_;
  boundary::Mapping memory_;
  ClockOffsets* clock_;
  boundary::Link link_;
  std::optional<boundary::FileDescriptor> enclave_doorbell_;
  std::optional<boundary::FileDescriptor> host_doorbell_;
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
};

}  // namespace tfaas::hostile
