#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

// What a running host tells the `tfaas host` commands, as host.json. sdk/host/status.ts reads it.
struct Status {
  std::string address;
  std::string mode;
  std::string engine;
  std::string metrics;
  int enclave_pid = 0;
  proto::RealmInfo realm;
  // The name of the current state's folder.
  std::string state;
  // With no password.
  std::string store;
  std::vector<std::string> warnings;
  bool is_stopping = false;
  // On the monotonic clock. Each rule that was written before then is in force, unless there is an error.
  uint64_t admission_read_at_ns = 0;
  std::string admission_error;
};

std::string to_json(const Status& status);

}  // namespace tfaas::host
