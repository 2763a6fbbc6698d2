// Plays the quoting enclave, under the data folder's development root. The SDK simulates no DCAP quote.
#include <optional>

#include "enclave/crypto/symmetric.h"
#include "enclave/platform/emulated_platform.h"
#include "enclave/platform/emulated_quote.h"
#include "lean_u.h"
#include "loader/quoting.h"

namespace tfaas::loader {
namespace {

std::optional<EmulatedQuoter> quoter;

template <typename Field>
Bytes bytes_of(const Field& field) {
  return {reinterpret_cast<const char*>(&field), sizeof field};
}

}  // namespace

std::string start_quoting(const std::filesystem::path& data_dir) {
  crypto::start_library();
  const proto::EmulatedPlatform cpu = open_emulated_cpu(data_dir);
  return quoter.emplace(cpu.seed(), cpu.root_certificate(), cpu.cpu_seed()).collateral().SerializeAsString();
}

extern "C" uint32_t get_quoting_enclave(sgx_target_info_t* target) {
  *target = {};
  return 0;
}

extern "C" uint32_t get_quote(const sgx_report_t* report, char* quote, size_t room_bytes, uint32_t* quote_bytes) {
  const Bytes made = quoter->quote({.measurement = bytes_of(report->body.mr_enclave),
                                    .report_data = bytes_of(report->body.report_data),
                                    .is_debug = (report->body.attributes.flags & SGX_FLAGS_DEBUG) != 0});
  *quote_bytes = made.copy(quote, room_bytes);
  return 0;
}

}  // namespace tfaas::loader
