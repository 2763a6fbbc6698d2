#include "enclave/identity/provider.h"

#include "enclave/crypto/signing_key.h"
#include "enclave/crypto/symmetric.h"

namespace tfaas {

std::string provider_id_of(ByteView public_key) {
  return to_hex(crypto::sha256(crypto::transcript({"tfaas/1 provider id", public_key})).substr(0, 16));
}

std::optional<std::string> authenticate(const proto::Authenticate& proof, std::string_view realm, ByteView exporter) {
  const Bytes message = crypto::transcript({"tfaas/1 provider proof", realm, exporter});
  if (!crypto::verify_signature(proof.public_key(), message, proof.signature())) return std::nullopt;
  return proof.provider().empty() ? provider_id_of(proof.public_key()) : proof.provider();
}

}  // namespace tfaas
