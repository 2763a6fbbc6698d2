// Every number of the emulated platform is zero: its security versions, its FMSPC, and its products' ids.
#include "enclave/platform/emulated_collateral.h"

#include "boundary/json.h"
#include "enclave/base/calendar.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/pck.h"

namespace tfaas {
namespace {

constexpr size_t kFmspcBytes = 6;
constexpr size_t kPceIdBytes = 2;

Bytes sgx_field(const std::string& suffix, ByteView value) {
  return der::sequence(der::oid(dcap::kSgxOid + suffix).append(value));
}

std::string hex_zeros(size_t size_bytes) { return to_hex(Bytes(size_bytes, '\0')); }
Bytes der_zeros(size_t size_bytes) { return der::write(der::kOctetString, Bytes(size_bytes, '\0')); }

std::string json_list(const std::vector<std::string>& values) {
  std::string list;
  for (const std::string& value : values) list.append(list.empty() ? "" : ",").append(value);
  return "[" + list + "]";
}

std::string json_time(int64_t time_s) { return boundary::json_string(format_time(time_s)); }

// A document with one level.
std::string json_document(const EmulatedJudgement& judgement, const std::string& fields, const std::string& tcb,
                          const std::string& status, std::vector<std::string> advisory_ids) {
  for (std::string& id : advisory_ids) id = boundary::json_string(id);
  return "{" + fields + R"(,"issueDate":)" + json_time(judgement.issued_s) + R"(,"nextUpdate":)" +
         json_time(judgement.expires_s) + R"(,"tcbEvaluationDataNumber":)" +
         std::to_string(judgement.evaluation_data_number) + R"(,"tcbLevels":[{"tcb":)" + tcb + R"(,"tcbDate":)" +
         json_time(judgement.tcb_date_s) + R"(,"tcbStatus":)" + boundary::json_string(status) + R"(,"advisoryIDs":)" +
         json_list(advisory_ids) + "}]}";
}

}  // namespace

Bytes emulated_mrsigner() { return crypto::sha256("tfaas emulated signer"); }

Bytes emulated_sgx_extension(ByteView platform_id) {
  const Bytes zero = der::integer("");
  Bytes tcb;
  for (size_t i = 1; i <= dcap::kPlatformSvnCount; ++i) tcb += sgx_field(".2." + std::to_string(i), zero);
  tcb += sgx_field(".2.18", der_zeros(16));
  // The platform's id, its TCB, its PCE's id, its FMSPC, and its type of SGX.
  return der::sequence(sgx_field(".1", der::write(der::kOctetString, platform_id)) +
                       sgx_field(".2", der::sequence(tcb)) + sgx_field(".3", der_zeros(kPceIdBytes)) +
                       sgx_field(".4", der_zeros(kFmspcBytes)) +
                       sgx_field(".5", der::write(der::kEnumerated, Bytes(1, '\0'))));
}

std::string emulated_tcb_info(const EmulatedJudgement& judgement) {
  const std::string fields = R"("id":"SGX","version":3,"tcbType":0,"fmspc":")" + hex_zeros(kFmspcBytes) +
                             R"(","pceId":")" + hex_zeros(kPceIdBytes) + '"';
  const std::vector<std::string> components(dcap::kPlatformSvnCount - 1, R"({"svn":0})");
  const std::string tcb = R"({"pcesvn":0,"sgxtcbcomponents":)" + json_list(components) + "}";
  return json_document(judgement, fields, tcb, judgement.tcb_status, judgement.advisory_ids);
}

std::string emulated_qe_identity(const EmulatedJudgement& judgement) {
  const std::string fields =
      R"("id":"QE","version":2,"isvprodid":0,"miscselect":"00000000","miscselectMask":"FFFFFFFF",)"
      R"("attributes":"01000000000000000000000000000000",)"
      R"("attributesMask":"FBFFFFFFFFFFFFFF0000000000000000","mrsigner":")" +
      to_hex(emulated_mrsigner()) + '"';
  return json_document(judgement, fields, R"({"isvsvn":0})", judgement.qe_status, {});
}

}  // namespace tfaas
