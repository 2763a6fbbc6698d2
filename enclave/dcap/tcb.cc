#include "enclave/dcap/tcb.h"

#include <algorithm>
#include <array>
#include <functional>

#include "enclave/base/calendar.h"
#include "enclave/dcap/documents.h"
#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {
namespace {

struct Status {
  std::string_view name;
  std::string_view with_outdated_qe;
};

constexpr std::array<Status, 6> kStatuses = {{
    {"UpToDate", "OutOfDate"},
    {"SWHardeningNeeded", "OutOfDate"},
    {"ConfigurationNeeded", "OutOfDateConfigurationNeeded"},
    {"ConfigurationAndSWHardeningNeeded", "OutOfDateConfigurationNeeded"},
    {"OutOfDate", "OutOfDate"},
    {"OutOfDateConfigurationNeeded", "OutOfDateConfigurationNeeded"},
}};

using Levels = google::protobuf::RepeatedPtrField<proto::TcbLevel>;

struct Level {
  Status status;
  int64_t date_s;
  const google::protobuf::RepeatedPtrField<std::string>* advisory_ids;
};

bool matches_masked(Bytes actual, const std::string& mask_hex, const std::string& expected_hex) {
  const std::optional<Bytes> mask = from_document_hex(mask_hex);
  if (!mask || mask->size() != actual.size()) return false;
  for (size_t i = 0; i < actual.size(); ++i) actual[i] &= (*mask)[i];
  return from_document_hex(expected_hex) == actual;
}

Result<> check_is_quoting_enclave(const Report& qe, const proto::QeIdentity& identity) {
  const auto mismatch = [](const std::string& field) {
    return flaw("the quoting enclave's " + field + " is not that of the QE identity");
  };
  if (from_document_hex(identity.mrsigner()) != qe.mrsigner) return mismatch("MRSIGNER");
  if (identity.isvprodid() != qe.isv_prod_id) return mismatch("ISVPRODID");
  if (!matches_masked(qe.misc_select, identity.miscselect_mask(), identity.miscselect())) return mismatch("MISCSELECT");
  if (!matches_masked(qe.attributes, identity.attributes_mask(), identity.attributes())) return mismatch("ATTRIBUTES");
  return Ok{};
}

Svns platform_svns_of(const proto::TcbLevel& level) {
  Svns svns;
  for (const auto& component : level.tcb().sgxtcbcomponents()) svns.push_back(component.svn());
  svns.push_back(level.tcb().pcesvn());
  return svns;
}

Svns qe_svns_of(const proto::TcbLevel& level) { return {level.tcb().isvsvn()}; }

// The highest level that `svns` reach in every place. Levels rank by their first number that differs.
Result<Level> find_level(const std::string& owner, const Levels& levels, const Svns& svns,
                         Svns (*svns_of)(const proto::TcbLevel&)) {
  const proto::TcbLevel* highest = nullptr;
  for (const proto::TcbLevel& level : levels) {
    const Svns least = svns_of(level);
    if (least.size() != svns.size()) return malformed("the TCB info");
    const bool is_reached = std::ranges::equal(least, svns, std::less_equal());
    if (is_reached && (highest == nullptr || least > svns_of(*highest))) highest = &level;
  }
  if (highest == nullptr) return flaw(owner + " is older than every known TCB level");
  if (highest->tcb_status() == "Revoked") return flaw(owner + "'s TCB status is Revoked");
  const auto* status = std::ranges::find(kStatuses, std::string_view(highest->tcb_status()), &Status::name);
  if (status == kStatuses.end()) return flaw(owner + "'s TCB status is unknown");
  const std::optional<int64_t> date_s = parse_time(highest->tcb_date());
  if (!date_s) return malformed(owner + "'s TCB date");
  return Level{*status, *date_s, &highest->advisory_ids()};
}

}  // namespace

Result<TcbVerdict> judge_tcb(const Endorsements& endorsements, const Report& qe) {
  const proto::TcbInfo& info = endorsements.tcb_info;
  const proto::QeIdentity& identity = endorsements.qe_identity;
  if (const Result<> known = check_is_quoting_enclave(qe, identity); !known) return known.failure();
  Result<Level> platform = find_level("the platform", info.tcb_levels(), endorsements.platform.svns, platform_svns_of);
  if (!platform) return platform.failure();
  Result<Level> quoter = find_level("the quoting enclave", identity.tcb_levels(), {qe.isv_svn}, qe_svns_of);
  if (!quoter) return quoter.failure();

  const bool is_qe_current = quoter->status.name == "UpToDate";
  TcbVerdict verdict{
      .status = std::string(is_qe_current ? platform->status.name : platform->status.with_outdated_qe),
      .date_s = std::min(platform->date_s, quoter->date_s),
      .evaluation_data_number = std::min(info.tcb_evaluation_data_number(), identity.tcb_evaluation_data_number())};
  for (const auto* ids : {platform->advisory_ids, quoter->advisory_ids}) {
    for (const std::string& id : *ids) {
      if (std::ranges::find(verdict.advisory_ids, id) == verdict.advisory_ids.end()) verdict.advisory_ids.push_back(id);
    }
  }
  return verdict;
}

}  // namespace tfaas::dcap
