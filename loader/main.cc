// Loads the lean enclave on Intel's SDK. It is untrusted, and to tfaas-host it is the enclave's process.
#include <sgx_urts.h>
#include <sys/resource.h>

#include <cstdlib>
#include <iostream>
#include <span>
#include <sstream>
#include <stdexcept>

#include "boundary/mapping.h"
#include "enclave/platform/cores.h"
#include "enclave/platform/doorbell.h"
#include "lean_u.h"
#include "loader/quoting.h"
#include "loader/threads.h"

namespace {

// The one that has this program's name.
sgx_enclave_id_t load_enclave() {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  const std::string file = self.parent_path().parent_path() / "lib" / (self.filename().string() + ".signed.so");
  sgx_enclave_id_t enclave = 0;
  const sgx_status_t status = sgx_create_enclave(file.c_str(), 0, nullptr, nullptr, &enclave, nullptr);
  if (status == SGX_SUCCESS) return enclave;
  std::ostringstream message;
  message << "cannot load " << file << ": the SDK's status is 0x" << std::hex << status << ". Run `tfaas doctor`";
  throw std::runtime_error(message.str());
}

[[noreturn]] void run(std::span<char*> arguments) {
  using namespace tfaas;
  if (arguments.size() != 2)
    throw std::invalid_argument("usage: MODE DATA_DIR. tfaas-host starts this program: see `tfaas host start --help`");
  // A simulated enclave's core file would hold plaintext.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const boundary::Mapping rings = boundary::map_shared_memory(boundary::kSharedMemoryFd);
  const std::string collateral = loader::start_quoting(arguments[1]);
  const sgx_enclave_id_t enclave = load_enclave();
  loader::serve_threads_of(enclave);
  loader::exit_after_return(run_enclave(enclave, rings.get(), count_cores(), collateral.data(), collateral.size()));
}

}  // namespace

void ring_doorbell() { tfaas::ring_host_doorbell(); }
int wait_for_doorbell() { return tfaas::wait_for_doorbell() ? 1 : 0; }
void exit_process(int code) { std::_Exit(code); }

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << ".\n";
    return EXIT_FAILURE;
  }
}
