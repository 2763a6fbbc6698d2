#pragma once

#include <cstdint>

#include "enclave/base/bytes.h"
#include "tfaas/boundary.pb.h"

namespace tfaas {

// The only way out of the enclave. All that goes through it is the operator's to read.
class HostLink {
 public:
  virtual ~HostLink() = default;
  virtual void send(const proto::EnclaveMessage& message) = 0;
  virtual void send_socket_bytes(uint64_t connection, ByteView bytes) = 0;
};

}  // namespace tfaas
