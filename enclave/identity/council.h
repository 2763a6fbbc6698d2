// A realm's council, and its approvals, as attestation.proto defines them.
#pragma once

#include <string>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"
#include "tfaas/attestation.pb.h"

namespace tfaas {

using Approvals = google::protobuf::RepeatedPtrField<proto::Approval>;

struct Step {
  std::string realm;
  Bytes from;
  Bytes to;
};

// Takes the keys in any order.
Result<proto::Council> make_council(const google::protobuf::RepeatedPtrField<Bytes>& keys, uint32_t threshold);
bool is_same_council(const proto::Council& a, const proto::Council& b);
// As the options that name it.
std::string describe_council(const proto::Council& council);

// As many of them as the threshold, each from another member and of exactly this step. A failure is a clause.
Result<Approvals> select_approvals(const proto::Council& council, const Approvals& offered, const Step& step);
// Whether its approvals are one unbroken line of steps, one for each epoch after the first, that ends at `measurement`.
bool has_approved_past(const proto::Claims& claims, ByteView measurement);

}  // namespace tfaas
