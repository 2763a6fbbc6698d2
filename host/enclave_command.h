#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/options.h"
#include "host/state.h"

namespace tfaas::host {

struct EnclaveCommand {
  std::vector<std::string> arguments;  // The program first.
  std::filesystem::path working_dir;
};

// What starts one run of the enclave, in the host's mode. Its process is the enclave's in every mode.
EnclaveCommand enclave_command(const Options& options, const State& state);

}  // namespace tfaas::host
