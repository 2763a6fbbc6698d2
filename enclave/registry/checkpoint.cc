#include "enclave/registry/checkpoint.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

Bytes mac_of(ByteView key, const Tree::Version& version) {
  return crypto::hmac_sha256(
      key, crypto::transcript({"tfaas/1 registry checkpoint", std::to_string(version.sequence), version.head_sha256}));
}

}  // namespace

proto::Checkpoint make_checkpoint(ByteView key, const Tree::Version& version) {
  proto::Checkpoint checkpoint;
  checkpoint.set_sequence(version.sequence);
  checkpoint.set_head_sha256(version.head_sha256);
  checkpoint.set_mac(mac_of(key, version));
  return checkpoint;
}

Result<Tree::Version> open_checkpoint(ByteView key, const proto::Checkpoint& checkpoint) {
  Tree::Version version{checkpoint.sequence(), checkpoint.head_sha256()};
  if (!crypto::is_same_mac(checkpoint.mac(), mac_of(key, version))) {
    return bad_input("This realm did not make that checkpoint: it is damaged, or another realm's. Discard it.");
  }
  return version;
}

}  // namespace tfaas
