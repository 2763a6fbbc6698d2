// usage: tfaas-hostile-host ENCLAVE_PROGRAM DATA_DIR SEED
//
// It starts honest. The byte "a" on standard input starts the attack, and "h" makes it honest again, with a new run
// of the enclave. "m" ends any attack, and puts the enclave's wall clock forward by a minute. It prints a line for each
// event, and keeps all that the enclave shows it in DATA_DIR/seen.bin.
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "test/hostile-host/hostile_host.h"

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: tfaas-hostile-host ENCLAVE_PROGRAM DATA_DIR SEED\n";
    return EXIT_FAILURE;
  }
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  tfaas::hostile::HostileHost host(argv[1], argv[2], std::stoull(argv[3]));
  for (const std::string_view fault : tfaas::hostile::kFaults) std::cout << "knows " << fault << '\n';
  std::cout << "port " << host.port() << '\n' << std::flush;
  host.serve();
}
