// Stands in for an SGX CPU with files in the data folder. It protects nothing from the operator.
#include <filesystem>
#include <stdexcept>

#include "boundary/files.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/platform/emulated_quote.h"
#include "enclave/platform/platform.h"
#include "enclave/platform/seccomp.h"
#include "tfaas/stored.pb.h"

namespace tfaas {
namespace {

constexpr uint32_t kFormatVersion = 1;

proto::EmulatedPlatform load_or_make_secrets(const std::filesystem::path& path) {
  proto::EmulatedPlatform secrets;
  if (const std::optional<Bytes> stored = boundary::read_file(path)) {
    if (secrets.ParseFromString(*stored) && secrets.format_version() == kFormatVersion &&
        secrets.seed().size() == crypto::kKeyBytes && is_development_root(secrets.seed(), secrets.root_certificate())) {
      return secrets;
    }
    throw std::runtime_error(path.string() + " is damaged, or from a newer tfaas. Restore it from a copy, or upgrade.");
  }
  secrets.set_format_version(kFormatVersion);
  secrets.set_seed(crypto::random_bytes(crypto::kKeyBytes));
  secrets.set_root_certificate(make_development_root(secrets.seed()));
  boundary::replace_file(path, secrets.SerializeAsString());
  return secrets;
}

class EmulatedPlatform : public Platform {
 public:
  explicit EmulatedPlatform(const std::filesystem::path& data_dir)
      : secrets_(load_or_make_secrets(data_dir / "emulated-platform.key")),
        quoter_(secrets_.seed(), secrets_.root_certificate()),
        measurement_(crypto::sha256(boundary::read_file("/proc/self/exe").value_or(""))) {
    collateral_ = quoter_.collateral();
    // For the client of the user who started this host, which takes a development root from nowhere else.
    const std::filesystem::path root = data_dir / "development-root.pem";
    if (boundary::read_file(root) != secrets_.root_certificate())
      boundary::replace_file(root, secrets_.root_certificate());
  }

  [[nodiscard]] std::string_view mode() const override { return "emulated"; }
  [[nodiscard]] bool is_for_development() const override { return true; }
  [[nodiscard]] Bytes sealing_key() const override {
    return crypto::derive(secrets_.seed(), "tfaas/1 emulated sealing");
  }
  [[nodiscard]] Bytes quote(ByteView report_data) const override {
    return quoter_.quote({.measurement = measurement_, .report_data = Bytes(report_data)});
  }
  void confine() const override { install_seccomp_filter(); }
  [[nodiscard]] std::string root_of_trust() const override { return quoter_.root(); }

 private:
  proto::EmulatedPlatform secrets_;
  EmulatedQuoter quoter_;
  Bytes measurement_;
};

}  // namespace

std::unique_ptr<Platform> open_platform(std::span<char*> arguments) {
  if (arguments.size() != 2 || std::string_view(arguments[0]) != "emulated") {
    throw std::invalid_argument("usage: tfaas-enclave emulated DATA_DIR; tfaas-host runs this for you");
  }
  return std::make_unique<EmulatedPlatform>(arguments[1]);
}

}  // namespace tfaas
