// The SDK simulates the CPU's instructions, and the loader plays Intel with the data folder's development root.
// So it protects nothing from the operator, and no quote of it is under Intel's root.
#include <sgx_tcrypto.h>

#include <stdexcept>

#include "enclave/crypto/mbedtls/mbedtls.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/quote.h"
#include "enclave/dcap/x509.h"
#include "enclave/sgx-sdk/mode.h"

namespace tfaas::sgx_sdk {
namespace {

class SimulatedPlatform : public Platform {
 public:
  SimulatedPlatform(std::unique_ptr<Platform> cpu, ByteView collateral) : cpu_(std::move(cpu)) {
    const Bytes own_quote = cpu_->quote("");
    const std::vector<Bytes> chain = dcap::pem_certificates(dcap::parse_quote(own_quote)->pck_chain);
    if (chain.empty() || !collateral_.emplace().ParseFromString(collateral))
      throw std::runtime_error("the loader gave no development root, or no collateral");
    root_ = to_hex(crypto::sha256(chain.back()));
  }

  [[nodiscard]] std::string_view mode() const override { return "simulation"; }
  [[nodiscard]] bool is_for_development() const override { return true; }
  [[nodiscard]] const Sealer& sealer() const override { return cpu_->sealer(); }
  [[nodiscard]] Bytes quote(ByteView report_data) const override { return cpu_->quote(report_data); }
  void confine() const override {}
  [[nodiscard]] std::string root_of_trust() const override { return root_; }

 private:
  std::unique_ptr<Platform> cpu_;
  std::string root_;
};

}  // namespace

std::unique_ptr<Platform> adapt_to_mode(std::unique_ptr<Platform> cpu, ByteView collateral) {
  return std::make_unique<SimulatedPlatform>(std::move(cpu), collateral);
}

}  // namespace tfaas::sgx_sdk

// For the simulated EGETKEY and EREPORT.
sgx_status_t sgx_rijndael128_cmac_msg(const sgx_cmac_128bit_key_t* key, const uint8_t* message, uint32_t message_bytes,
                                      sgx_cmac_128bit_tag_t* mac) {
  using namespace tfaas::crypto;
  const MbedKey imported(PSA_KEY_TYPE_AES, PSA_ALG_CMAC, {reinterpret_cast<const char*>(key), sizeof *key});
  size_t mac_bytes = 0;
  const MbedLock lock;
  must_succeed(psa_mac_compute(imported.id(), PSA_ALG_CMAC, message, message_bytes, *mac, sizeof *mac, &mac_bytes));
  return SGX_SUCCESS;
}
