// All that a root vouches for about one platform: its key, and the documents by which to judge it.
#pragma once

#include <vector>

#include "enclave/dcap/pck.h"
#include "tfaas/attestation.pb.h"
#include "tfaas/tcb.pb.h"

namespace tfaas::dcap {

struct Endorsements {
  Bytes pck_key;
  CertifiedPlatform platform;
  proto::TcbInfo tcb_info;
  proto::QeIdentity qe_identity;
  // Left for the caller to check.
  std::vector<Period> periods;
};

Result<Endorsements> verify_endorsements(ByteView pck_chain, const proto::Collateral& collateral,
                                         std::string_view trusted_root);

}  // namespace tfaas::dcap
