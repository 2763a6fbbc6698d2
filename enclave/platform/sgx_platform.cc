#include "enclave/platform/sgx_platform.h"

#include <stdexcept>
#include <tuple>
#include <utility>

#include "enclave/dcap/quote.h"
#include "enclave/platform/sgx_sealer.h"

namespace tfaas {
namespace {

constexpr size_t kSgxReportDataBytes = 64;

class SgxPlatform : public Platform {
 public:
  SgxPlatform(const SgxReport& own, GetKey get_key, GetQuote get_quote)
      : own_(own), sealer_(own_, std::move(get_key)), get_quote_(std::move(get_quote)) {}

  [[nodiscard]] std::string_view mode() const override { return "sgx"; }
  [[nodiscard]] bool is_for_development() const override { return false; }
  [[nodiscard]] const Sealer& sealer() const override { return sealer_; }
  [[nodiscard]] std::string root_of_trust() const override { return std::string(dcap::kIntelRoot); }
  // The manifest or the EDL has done it.
  void confine() const override {}

  [[nodiscard]] Bytes quote(ByteView report_data) const override {
    Bytes padded(report_data);
    padded.resize(kSgxReportDataBytes);
    const Bytes bytes = ask_for_quote(padded);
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
  [[nodiscard]] Bytes ask_for_quote(ByteView report_data) const {
    try {
      return get_quote_(report_data);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(quoting_failure(error.what()));
    }
  }

  static std::string quoting_failure(const std::string& cause) {
    return "the machine gave no usable quote (" + cause +
           "). Check that aesmd runs, and that its quote provider reaches a PCCS: `tfaas doctor` says how.";
  }

  SgxReport own_;
  SgxSealer sealer_;
  GetQuote get_quote_;
};

}  // namespace

std::unique_ptr<Platform> open_sgx_platform(const SgxReport& own, GetKey get_key, GetQuote get_quote) {
  if ((own.flags & kSgxDebugFlag) != 0) {
    throw std::runtime_error("this is a debug enclave, which its operator can read. Let `tfaas host start` sign it.");
  }
  auto platform = std::make_unique<SgxPlatform>(own, std::move(get_key), std::move(get_quote));
  // A machine that cannot attest must fail now, with the reason, and before a realm is made on it.
  std::ignore = platform->quote("");
  return platform;
}

}  // namespace tfaas
