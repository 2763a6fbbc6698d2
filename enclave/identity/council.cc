#include "enclave/identity/council.h"

#include <algorithm>
#include <set>

#include "enclave/crypto/signing_key.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

constexpr int kMaxCouncilKeys = 32;

bool approves(const proto::Approval& approval, const Step& step) {
  return approval.format_version() == 1 && approval.realm() == step.realm && approval.from() == step.from &&
         approval.to() == step.to &&
         crypto::verify_signature(approval.public_key(),
                                  crypto::transcript({"tfaas/1 approval", step.realm, step.from, step.to}),
                                  approval.signature());
}

}  // namespace

Result<proto::Council> make_council(const google::protobuf::RepeatedPtrField<Bytes>& keys, uint32_t threshold) {
  if (keys.size() > kMaxCouncilKeys || !std::ranges::all_of(keys, crypto::is_public_key)) {
    return bad_input("a council is at most 32 public keys, each as `tfaas whoami` prints it.");
  }
  const std::set<Bytes> members(keys.begin(), keys.end());
  if (std::ssize(members) != keys.size()) return bad_input("a council names each key once, and this one does not.");
  if (threshold > members.size() || (threshold == 0 && !members.empty())) {
    return bad_input("a council's threshold is from 1 to the number of its keys.");
  }
  proto::Council council;
  council.mutable_keys()->Assign(members.begin(), members.end());
  council.set_threshold(threshold);
  return council;
}

bool is_same_council(const proto::Council& a, const proto::Council& b) {
  return a.threshold() == b.threshold() && std::ranges::equal(a.keys(), b.keys());
}

std::string describe_council(const proto::Council& council) {
  if (council.keys().empty()) return "no --council";
  std::string keys;
  for (const Bytes& key : council.keys()) keys += (keys.empty() ? "" : ",") + to_hex(key);
  return "--council " + keys + " --threshold " + std::to_string(council.threshold());
}

Result<Approvals> select_approvals(const proto::Council& council, const Approvals& offered, const Step& step) {
  const std::string name = "the step from runtime " + to_hex(step.from) + " to " + to_hex(step.to);
  if (council.threshold() == 0) return unauthorized("the realm has no council to approve " + name);
  std::set<Bytes> silent_members(council.keys().begin(), council.keys().end());
  Approvals selected;
  for (const proto::Approval& approval : offered) {
    if (!silent_members.contains(approval.public_key()) || !approves(approval, step)) continue;
    silent_members.erase(approval.public_key());
    proto::Approval& kept = *selected.Add();
    kept = approval;
    // No signature covers these, and they would end up in the realm's claims.
    kept.mutable_unknown_fields()->clear();
    if (std::cmp_equal(selected.size(), council.threshold())) return selected;
  }
  return unauthorized(name + " in realm " + step.realm + " needs the approval of " +
                      std::to_string(council.threshold()) + " of the council's keys, and has that of " +
                      std::to_string(selected.size()));
}

bool has_approved_past(const proto::Claims& claims, ByteView measurement) {
  const int64_t threshold = claims.council().threshold();
  const int64_t steps = int64_t{claims.epoch()} - 1;
  if (steps < 0 || (steps > 0 && threshold == 0) || claims.approvals_size() != steps * threshold) return false;
  Bytes to(measurement);
  for (auto end = claims.approvals().end(); end != claims.approvals().begin(); end -= threshold) {
    const Approvals of_step(end - threshold, end);
    if (!select_approvals(claims.council(), of_step, {claims.realm(), of_step[0].from(), to})) return false;
    to = of_step[0].from();
  }
  return true;
}

}  // namespace tfaas
