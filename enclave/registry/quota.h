// Whom the operator lets deploy, and how much.
#pragma once

#include <string>

#include "enclave/base/result.h"
#include "tfaas/boundary.pb.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// UNAUTHORIZED for a provider who may not deploy.
Result<proto::Quota> quota_of(const proto::Admission& admission, const std::string& provider);

// Refuses only growth, so that a provider whose quota was lowered can still fix and shrink what it has.
Result<> check_quota(const proto::Admission& admission, const std::string& provider, const proto::ProviderUsage& before,
                     const proto::ProviderUsage& after);

}  // namespace tfaas
