// Runs the enclave's DCAP verifier for the tests that compare it with the SDK's. It is not shipped.
// Each line of input is a root, a time in seconds and an Evidence in hex. Each line of output is JSON.
#include <iostream>

#include "boundary/json.h"
#include "enclave/base/calendar.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/verifier.h"

namespace {

using tfaas::to_hex;
using tfaas::boundary::json_string;

void print(const tfaas::dcap::VerifiedQuote& verified) {
  const auto& [report, tcb] = verified;
  std::cout << R"({"mrenclave":")" << to_hex(report.mrenclave) << R"(","mrsigner":")" << to_hex(report.mrsigner)
            << R"(","isvProdId":)" << report.isv_prod_id << R"(,"isvSvn":)" << report.isv_svn << R"(,"reportData":")"
            << to_hex(report.report_data) << R"(","tcbStatus":)" << json_string(tcb.status) << R"(,"tcbDate":")"
            << tfaas::format_time(tcb.date_s) << R"(","tcbEvaluationDataNumber":)" << tcb.evaluation_data_number
            << R"(,"advisoryIds":[)";
  const char* separator = "";
  for (const std::string& id : tcb.advisory_ids) std::cout << std::exchange(separator, ",") << json_string(id);
  std::cout << "]}";
}

}  // namespace

int main() {
  tfaas::crypto::start_library();
  std::ios::sync_with_stdio(false);
  std::string root;
  int64_t now_s = 0;
  std::string hex;
  while (std::cin >> root >> now_s >> hex) {
    tfaas::proto::Evidence evidence;
    if (!evidence.ParseFromString(tfaas::from_hex(hex).value())) return 1;
    auto verified = tfaas::dcap::verify_quote(evidence.quote(), evidence.collateral(), root, now_s);
    if (verified) {
      print(*verified);
    } else {
      std::cout << R"({"refused":)" << json_string(verified.failure().message) << '}';
    }
    std::cout << '\n' << std::flush;
  }
}
