#include "enclave/platform/gramine_attestation.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>
#include <utility>

#include "boundary/files.h"

namespace tfaas {
namespace {

Bytes read_device(const std::filesystem::path& path) { return boundary::read_file(path).value_or(""); }

// Gramine wants the whole value in one write.
void write_device(const std::filesystem::path& path, ByteView value) {
  const std::string action = "cannot write " + path.string();
  const boundary::FileDescriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC), action);
  if (!std::cmp_equal(write(file.get(), value.data(), value.size()), value.size())) boundary::throw_errno(action);
}

// This comes from the CPU, and never leaves the enclave on its way.
SgxReport read_own_report(const std::filesystem::path& device) {
  if (read_device(device / "attestation_type") != "dcap") {
    throw std::runtime_error("the mode is sgx, but this is not an SGX enclave with DCAP attestation. Use gramine-sgx.");
  }
  write_device(device / "target_info", read_device(device / "my_target_info"));
  const Bytes bytes = read_device(device / "report");
  SgxReport report{};
  if (bytes.size() != sizeof report) throw std::runtime_error("Gramine gave no report of this enclave");
  std::memcpy(&report, bytes.data(), sizeof report);
  return report;
}

}  // namespace

std::unique_ptr<Platform> open_gramine_sgx_platform(const std::filesystem::path& device, GetKey get_key) {
  // The two steps share one buffer of Gramine's, so this needs the enclave's lock.
  const auto get_quote = [device](ByteView report_data) {
    write_device(device / "user_report_data", report_data);
    return read_device(device / "quote");
  };
  return open_sgx_platform(read_own_report(device), std::move(get_key), get_quote);
}

}  // namespace tfaas
