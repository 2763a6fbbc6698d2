#pragma once

#include "enclave/registry/function.h"
#include "tfaas/logs.pb.h"

namespace tfaas {

// Where the scheduler leaves what functions log. Used under the enclave's lock.
class LogSink {
 public:
  virtual ~LogSink() = default;
  // It fills in the time and the hash.
  virtual void add(const Function& function, proto::LogEntry entry) = 0;
};

}  // namespace tfaas
