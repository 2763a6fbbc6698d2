#include "host/enclave_command.h"

namespace tfaas::host {

EnclaveCommand enclave_command(const Options& options, const State& state) {
  // Gramine takes all else from tfaas.manifest, and its launcher ends in an exec.
  const std::filesystem::path& gramine_dir = state.gramine_dir.empty() ? options.gramine_dir : state.gramine_dir;
  if (!options.gramine.empty()) return {{options.gramine, "tfaas"}, gramine_dir};
  std::string name = options.engine == "lean" ? "tfaas-lean-enclave" : "tfaas-enclave";
  // The loader of an enclave on Intel's SDK.
  if (options.mode != "emulated") name = "tfaas-lean-" + options.mode;
  const std::filesystem::path program = state.folder.runtime() / "bin" / name;
  if (options.fetch_mock) return {{program, options.mode, options.data_dir, "insecure-mock-fetch"}, options.data_dir};
  return {{program, options.mode, options.data_dir}, options.data_dir};
}

}  // namespace tfaas::host
