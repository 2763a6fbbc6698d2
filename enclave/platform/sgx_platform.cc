#include "enclave/platform/sgx_platform.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "boundary/files.h"
#include "enclave/dcap/quote.h"
#include "enclave/platform/sgx_sealer.h"

namespace tfaas {
namespace {

constexpr size_t kSgxReportDataBytes = 64;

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
  if ((report.flags & kSgxDebugFlag) != 0) {
    throw std::runtime_error("this is a debug enclave, which its operator can read. Let `tfaas host start` sign it.");
  }
  return report;
}

class SgxPlatform : public Platform {
 public:
  SgxPlatform(std::filesystem::path device, GetKey get_key)
      : device_(std::move(device)), own_(read_own_report(device_)), sealer_(own_, std::move(get_key)) {}

  [[nodiscard]] std::string_view mode() const override { return "sgx"; }
  [[nodiscard]] bool is_for_development() const override { return false; }
  [[nodiscard]] const Sealer& sealer() const override { return sealer_; }
  [[nodiscard]] std::string root_of_trust() const override { return std::string(dcap::kIntelRoot); }
  // The manifest has done it.
  void confine() const override {}

  // The two steps share one buffer of Gramine's, so this needs the enclave's lock.
  [[nodiscard]] Bytes quote(ByteView report_data) const override {
    Bytes padded(report_data);
    padded.resize(kSgxReportDataBytes);
    write_device(device_ / "user_report_data", padded);
    const Bytes bytes = read_quote();
    // It has been through the host. A verifier would refuse another's, but could not tell the operator why.
    Result<dcap::Quote> parsed = dcap::parse_quote(bytes);
    if (!parsed) throw std::runtime_error(quoting_failure(parsed.failure().message));
    if (parsed->report.report_data != padded ||
        parsed->report.mrenclave != ByteView(own_.mrenclave.data(), own_.mrenclave.size())) {
      throw std::runtime_error(quoting_failure("it is not the one that this enclave asked for"));
    }
    return bytes;
  }

 private:
  [[nodiscard]] Bytes read_quote() const {
    try {
      return read_device(device_ / "quote");
    } catch (const std::system_error& error) {
      throw std::runtime_error(quoting_failure(error.what()));
    }
  }

  static std::string quoting_failure(const std::string& cause) {
    return "the machine gave no usable quote (" + cause +
           "). Check that aesmd runs, and that its quote provider reaches a PCCS: `tfaas doctor` says how.";
  }

  std::filesystem::path device_;
  SgxReport own_;
  SgxSealer sealer_;
};

}  // namespace

std::unique_ptr<Platform> open_sgx_platform(const std::filesystem::path& device, GetKey get_key) {
  auto platform = std::make_unique<SgxPlatform>(device, std::move(get_key));
  // A machine that cannot attest must fail now, with the reason, and before a realm is made on it.
  std::ignore = platform->quote("");
  return platform;
}

}  // namespace tfaas
