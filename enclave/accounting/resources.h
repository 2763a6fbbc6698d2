#pragma once

#include "enclave/accounting/bill.h"
#include "tfaas/usage.pb.h"

namespace tfaas {

inline proto::Resources to_proto(const Resources& used) {
  proto::Resources message;
  message.set_compute_ns(static_cast<uint64_t>(used.compute.count()));
  message.set_peak_memory_bytes(used.peak_memory_bytes);
  message.set_memory_byte_ms(used.memory_byte_ms);
  message.set_bytes_in(used.bytes_in);
  message.set_bytes_out(used.bytes_out);
  return message;
}

}  // namespace tfaas
