#include "host/enclave_command.h"

namespace tfaas::host {

EnclaveCommand enclave_command(const Options& options, const State& state) {
  if (options.engine == "lean" && options.mode != "emulated") {
    const std::filesystem::path runtime = state.folder.runtime();
    const std::string name = "tfaas-lean-" + options.mode;
    return {{runtime / "bin" / name, runtime / "lib" / (name + ".signed.so"), options.data_dir}, options.data_dir};
  }
  // Gramine takes all else from tfaas.manifest, and its launcher ends in an exec.
  const std::filesystem::path& gramine_dir = state.gramine_dir.empty() ? options.gramine_dir : state.gramine_dir;
  if (options.mode != "emulated") return {{options.gramine, "tfaas"}, gramine_dir};
  const char* name = options.engine == "lean" ? "tfaas-lean-enclave" : "tfaas-enclave";
  const std::filesystem::path program = state.folder.runtime() / "bin" / name;
  if (options.fetch_mock) return {{program, options.mode, options.data_dir, "insecure-mock-fetch"}, options.data_dir};
  return {{program, options.mode, options.data_dir}, options.data_dir};
}

}  // namespace tfaas::host
