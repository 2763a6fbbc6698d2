#include "host/enclave_command.h"

namespace tfaas::host {

EnclaveCommand enclave_command(const Options& options) {
  // Gramine takes all else from tfaas.manifest, and its launcher ends in an exec.
  if (options.mode != "emulated") return {{options.gramine, "tfaas"}, options.gramine_dir};
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("tfaas-enclave");
  return {{program, options.mode, options.data_dir}, options.data_dir};
}

}  // namespace tfaas::host
