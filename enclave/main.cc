#include <absl/log/globals.h>

#include <cstdlib>
#include <iostream>

#include "enclave/crypto/symmetric.h"
#include "enclave/enclave.h"
#include "enclave/platform/crash_note.h"
#include "enclave/platform/doorbell.h"
#include "enclave/platform/launch.h"

namespace {

// A function computes the same on every machine, and no file of the operator's configures the cryptography.
void ignore_machine_settings() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  clearenv();
  setenv("TZ", "UTC", 1);
  setenv("LC_ALL", "en_US", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  tfaas::crypto::start_library();
}

[[noreturn]] void run(std::span<char*> arguments) {
  using namespace tfaas;
  const Launch launch = Launch::parse(arguments);
  const boundary::Mapping memory = launch.map_rings();
  const auto link = std::make_unique<boundary::Link>(*memory, boundary::Side::kEnclave, ring_host_doorbell);
  leave_note_on_crash(memory->crash_note);
  try {
    const std::unique_ptr<Platform> platform = launch.open_platform();
    const std::unique_ptr<engine::Engine> engine = engine::start_engine(launch.capacity);
    Enclave enclave(*link, *platform, *engine, launch.capacity, launch.egress_route);
    platform->confine();
    enclave.run();
  } catch (const std::exception& error) {
    exit_with_reason(*link, error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  ignore_machine_settings();
  // Protobuf would tell the operator of each malformed field, and so let any caller fill the log.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kInfinity);
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << ". tfaas-host starts this program: see `tfaas host start --help`.\n";
    return EXIT_FAILURE;
  }
}
