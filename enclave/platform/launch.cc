#include "enclave/platform/launch.h"

#include <fcntl.h>

#include <stdexcept>
#include <string>

#include "enclave/base/limits.h"
#include "enclave/platform/emulated_platform.h"
#include "enclave/platform/gramine_attestation.h"

namespace tfaas {

// sdk/host/gramine-manifest.ts has the other side of these arguments and paths.
Launch Launch::parse(std::span<char*> arguments) {
  const std::string_view mode = arguments.empty() ? "" : arguments[0];
  if (mode == "emulated" && arguments.size() == 2) return {Mode::kEmulated, arguments[1], {}};
  if (mode == "emulated" && arguments.size() == 3 && std::string_view(arguments[2]) == "insecure-mock-fetch")
    return {Mode::kEmulated, arguments[1], {}, EgressRoute::kInsecureMock};
  if ((mode != "gramine" && mode != "sgx") || arguments.size() != 4) {
    throw std::invalid_argument(
        "usage: tfaas-enclave (emulated DATA_DIR [insecure-mock-fetch] | gramine|sgx MEMORY_MB THREADS ADDRESS_GB)");
  }
  const Capacity capacity{.memory_bytes = std::stoul(arguments[1]) * kMiB,
                          .threads = std::stoul(arguments[2]),
                          .address_bytes = std::stoul(arguments[3]) * 1024 * kMiB,
                          .can_discard_pages = false};
  return mode == "sgx" ? Launch{Mode::kSgx, {}, capacity} : Launch{Mode::kGramine, "/data", capacity};
}

boundary::Mapping Launch::map_rings() const {
  if (mode == Mode::kEmulated) return boundary::map_shared_memory(boundary::kSharedMemoryFd);
  const boundary::FileDescriptor rings(open("/rings", O_RDWR | O_CLOEXEC), "cannot open the rings");
  return boundary::map_shared_memory(rings.get());
}

std::unique_ptr<Platform> Launch::open_platform() const {
  if (mode == Mode::kSgx) return open_gramine_sgx_platform("/dev/attestation", egetkey);
  return open_emulated_platform(data_dir, mode == Mode::kGramine);
}

}  // namespace tfaas
