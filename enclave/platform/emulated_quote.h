// Plays Intel and its quoting enclave, with keys that all derive from one seed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "enclave/base/bytes.h"
#include "enclave/crypto/plain_certificate.h"
#include "enclave/dcap/floor.h"
#include "enclave/platform/clock.h"
#include "tfaas/attestation.pb.h"

namespace tfaas {

// PEM.
std::string make_development_root(ByteView seed);
bool is_development_root(ByteView seed, const std::string& root_pem);

struct EmulatedEnclave {
  // 32 bytes, and at most 64.
  Bytes measurement;
  Bytes report_data;
  bool is_debug = false;
};

// What the collateral says of the platform. A running enclave uses the defaults; tests play hostile parties with the
// rest.
struct EmulatedJudgement {
  std::string tcb_status = "UpToDate";
  std::string qe_status = "UpToDate";
  std::vector<std::string> advisory_ids;
  int64_t tcb_date_s = kReleaseUnixS;
  uint32_t evaluation_data_number = dcap::kMinEvaluationDataNumber;
  bool is_pck_revoked = false;
  int64_t issued_s = kReleaseUnixS;
  int64_t expires_s = crypto::kNeverExpiresS;
};

class EmulatedQuoter {
 public:
  // `root_pem` is from make_development_root(seed). Each `cpu` is another machine under that root.
  EmulatedQuoter(ByteView seed, std::string root_pem, ByteView cpu = "");

  // A version 3 ECDSA quote, laid out as in Intel's DCAP quote library reference.
  [[nodiscard]] Bytes quote(const EmulatedEnclave& enclave) const;
  [[nodiscard]] proto::Collateral collateral(const EmulatedJudgement& judgement = {}) const;
  // As dcap::verify_quote takes it.
  [[nodiscard]] std::string root() const;

 private:
  std::string root_pem_;
  crypto::Party root_;
  crypto::Party pck_ca_;
  crypto::Party pck_;
  crypto::Party tcb_signer_;
  // PEM, each up to the root.
  std::string pck_ca_chain_;
  std::string pck_chain_;
  std::string tcb_signer_chain_;
};

}  // namespace tfaas
