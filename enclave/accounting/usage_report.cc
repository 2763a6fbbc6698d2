#include "enclave/accounting/usage_report.h"

#include <algorithm>

#include "enclave/accounting/resources.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

Bytes keyed_label(ByteView key, ByteView kind, ByteView text) {
  constexpr size_t kLabelBytes = 16;
  return crypto::hmac_sha256(key, crypto::transcript({kind, text})).substr(0, kLabelBytes);
}

void add_usage_rows(const Ledger::Rows& rows, ByteView label_key, proto::UsageReport& report) {
  proto::UsageLabels labels;
  for (const auto& [label, tally] : rows) {
    labels.add_function_names(label.function_name);
    labels.add_tags(label.tag);
    proto::UsageRow& row = *report.add_rows();
    row.set_function(keyed_label(label_key, "tfaas/1 usage function", label.function_name));
    if (!label.tag.empty()) row.set_tag(keyed_label(label_key, "tfaas/1 usage tag", label.tag));
    row.set_has_excess_tags(label.has_excess_tags);
    row.set_calls(tally.calls);
    *row.mutable_resources() = to_proto(tally.resources);
  }
  report.set_sealed_labels(crypto::encrypt(label_key, "tfaas/1 usage labels", labels.SerializeAsString()));
}

}  // namespace

// No report spans two hours, so a bill can begin and end on any.
bool UsageDraft::has_room_for(const Ledger::Rows& batch, Time now) const {
  if (std::chrono::floor<std::chrono::hours>(from) != std::chrono::floor<std::chrono::hours>(now)) return false;
  const auto is_new = [this](const auto& row) { return !rows.contains(row.first); };
  return rows.size() + static_cast<size_t>(std::ranges::count_if(batch, is_new)) <= kMaxRows;
}

Bytes UsageDraft::sign(const std::string& provider, ByteView label_key, const Attester& attester) const {
  proto::UsageReport report;
  report.set_format_version(1);
  report.set_provider(provider);
  report.set_sequence(sequence);
  report.set_previous_sha256(previous_sha256);
  report.set_node_key(attester.claims().node_key());
  if (has_evidence) *report.mutable_evidence() = attester.evidence();
  report.set_first_batch(first_batch);
  report.set_last_batch(last_batch);
  report.set_from_unix_ms(static_cast<uint64_t>(to_unix_ms(from)));
  report.set_to_unix_ms(static_cast<uint64_t>(to_unix_ms(to)));
  report.set_clock(ThreadCpuClock::is_wall_time() ? proto::COMPUTE_CLOCK_HOST_WALL
                                                  : proto::COMPUTE_CLOCK_HOST_THREAD_CPU);
  add_usage_rows(rows, label_key, report);

  proto::SignedUsageReport signed_report;
  signed_report.set_report(report.SerializeAsString());
  signed_report.set_signature(attester.sign(crypto::transcript({"tfaas/1 usage report", signed_report.report()})));
  return signed_report.SerializeAsString();
}

Bytes usage_label_key(ByteView master_secret, const std::string& provider) {
  return crypto::derive(master_secret, crypto::transcript({"tfaas/1 usage label key", provider}));
}

}  // namespace tfaas
