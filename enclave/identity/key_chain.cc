#include "enclave/identity/key_chain.h"

#include "enclave/crypto/signing_key.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/identity/provider.h"

namespace tfaas {

bool is_signed_grant(const proto::KeyGrant& grant, std::string_view provider, std::string_view realm) {
  const Bytes message = crypto::transcript({"tfaas/1 key grant", realm, provider, grant.public_key(), grant.label(),
                                            grant.is_deploy_only() ? "deploy-only" : "full"});
  return crypto::verify_signature(grant.granter_key(), message, grant.signature());
}

bool is_key_of(std::string_view provider, ByteView public_key, const KeyChain& chain, std::string_view realm) {
  if (chain.size() > kMaxKeyChainLength) return false;
  ByteView key = public_key;
  for (auto grant = chain.rbegin(); grant != chain.rend(); ++grant) {
    const bool may_be_deploy_only = grant == chain.rbegin();
    if (grant->public_key() != key || (grant->is_deploy_only() && !may_be_deploy_only)) return false;
    if (!is_signed_grant(*grant, provider, realm)) return false;
    key = grant->granter_key();
  }
  return provider_id_of(key) == provider;
}

}  // namespace tfaas
