#include "enclave/state/state_checkpoint.h"

#include "enclave/crypto/symmetric.h"

namespace tfaas::state {
namespace {

Bytes mac_of(ByteView key, const proto::Checkpoint& checkpoint) {
  return crypto::hmac_sha256(
      key, crypto::transcript({"tfaas/1 state checkpoint", checkpoint.state_name(), checkpoint.state_id(),
                               std::to_string(checkpoint.sequence()), checkpoint.head_sha256()}));
}

}  // namespace

proto::Checkpoint make_checkpoint(ByteView key, const std::string& name, const Bytes& id, const Version& version) {
  proto::Checkpoint checkpoint;
  checkpoint.set_state_name(name);
  checkpoint.set_state_id(id);
  checkpoint.set_sequence(version.sequence);
  checkpoint.set_head_sha256(version.writer);
  checkpoint.set_mac(mac_of(key, checkpoint));
  return checkpoint;
}

Result<Version> open_checkpoint(ByteView key, const proto::Checkpoint& checkpoint) {
  if (!crypto::is_same_mac(checkpoint.mac(), mac_of(key, checkpoint))) {
    return bad_input("This realm did not make that checkpoint: it is damaged, or another realm's. Discard it.");
  }
  return Version{checkpoint.head_sha256(), checkpoint.sequence()};
}

}  // namespace tfaas::state
