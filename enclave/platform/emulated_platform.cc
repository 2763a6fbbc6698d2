#include "enclave/platform/emulated_platform.h"

#include <filesystem>
#include <stdexcept>

#include "boundary/files.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/platform/emulated_quote.h"
#include "enclave/platform/seccomp.h"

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
  EmulatedPlatform(const std::filesystem::path& data_dir, bool is_under_gramine)
      : is_under_gramine_(is_under_gramine),
        secrets_(open_emulated_cpu(data_dir)),
        quoter_(secrets_.seed(), secrets_.root_certificate(), secrets_.cpu_seed()),
        measurement_(crypto::sha256(boundary::read_file("/proc/self/exe").value_or(""))) {
    collateral_ = quoter_.collateral();
  }

  [[nodiscard]] std::string_view mode() const override { return is_under_gramine_ ? "gramine" : "emulated"; }
  [[nodiscard]] bool is_for_development() const override { return true; }
  [[nodiscard]] const Sealer& sealer() const override { return sealer_; }
  [[nodiscard]] Bytes quote(ByteView report_data) const override {
    return quoter_.quote({.measurement = measurement_, .report_data = Bytes(report_data)});
  }
  // Gramine has no seccomp. Its manifest says what the program can reach.
  void confine() const override {
    if (!is_under_gramine_) install_seccomp_filter();
  }
  [[nodiscard]] std::string root_of_trust() const override { return quoter_.root(); }

 private:
  bool is_under_gramine_;
  proto::EmulatedPlatform secrets_;
  EmulatedQuoter quoter_;
  Bytes measurement_;
  FixedSealer sealer_{crypto::derive(secrets_.seed() + secrets_.cpu_seed(), "tfaas/1 emulated sealing")};
};

}  // namespace

proto::EmulatedPlatform open_emulated_cpu(const std::filesystem::path& data_dir) {
  proto::EmulatedPlatform secrets = load_or_make_secrets(data_dir / "emulated-platform.key");
  // For the client of the user who started this host, which takes a development root from nowhere else.
  const std::filesystem::path root = data_dir / "development-root.pem";
  if (boundary::read_file(root) != secrets.root_certificate()) boundary::replace_file(root, secrets.root_certificate());
  return secrets;
}

std::unique_ptr<Platform> open_emulated_platform(const std::filesystem::path& data_dir, bool is_under_gramine) {
  return std::make_unique<EmulatedPlatform>(data_dir, is_under_gramine);
}

}  // namespace tfaas
