#include "enclave/channel/rights.h"

namespace tfaas {
namespace {

enum class Needs : uint8_t { kNothing, kAnyKey, kFullKey };

// The one table of who may ask for what. A new request needs a full key until it is listed here.
Needs needs_of(proto::ClientFrame::RequestCase request) {
  switch (request) {
    case proto::ClientFrame::kDescribe:
    case proto::ClientFrame::kPresent:
      return Needs::kNothing;
    case proto::ClientFrame::kDeploy:
    case proto::ClientFrame::kListFunctions:
      return Needs::kAnyKey;
    default:
      return Needs::kFullKey;
  }
}

}  // namespace

Result<> check_rights(const ProviderKey* key, const proto::ClientFrame& request) {
  const Needs needs = needs_of(request.request_case());
  if (needs == Needs::kNothing) return Ok{};
  if (key == nullptr) return unauthorized("This needs a provider's key, and a token will not do. Connect with one.");
  if (key->is_revoked) return key_refused();
  if (needs == Needs::kAnyKey || !key->is_deploy_only) return Ok{};
  return unauthorized("The key \"" + key->label + "\" can only deploy and list functions. Use a full key for this.");
}

}  // namespace tfaas
