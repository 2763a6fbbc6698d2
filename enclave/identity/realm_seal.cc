#include "enclave/identity/realm_seal.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/identity/names.h"

namespace tfaas {
namespace {

constexpr uint32_t kFormatVersion = 1;

// A CPU's key is for one runtime anyway. This gives an emulated one the same behaviour.
Bytes sealing_context(const proto::SealedRealm& sealed) {
  return sealed.engine() + "tfaas/1 sealed realm" + sealed.measurement();
}

Failure cannot_unseal(const std::string& cause) {
  return {proto::ERROR_CODE_INTEGRITY, "cannot unseal realm.sealed: " + cause + "."};
}

}  // namespace

Task<Result<>> RealmSeal::save(const proto::RealmSecrets& realm, HostStore& store) const {
  const Sealer::Key key = platform_.sealer().new_sealing_key();
  proto::SealedRealm sealed;
  sealed.set_format_version(kFormatVersion);
  sealed.set_key_request(key.request);
  if (engine_ != engine_named("")) sealed.set_engine(engine_);
  if (!platform_.is_for_development() || !realm.council().keys().empty()) sealed.set_measurement(measurement_);
  sealed.set_ciphertext(crypto::encrypt(key.secret, sealing_context(sealed), realm.SerializeAsString()));
  return store.save_sealed_realm(sealed.SerializeAsString());
}

Result<proto::RealmSecrets> RealmSeal::open(ByteView stored) const {
  proto::SealedRealm sealed;
  proto::RealmSecrets realm;
  if (sealed.ParseFromString(stored) && sealed.format_version() == kFormatVersion) {
    if (engine_named(sealed.engine()) != engine_) {
      return cannot_unseal("it was not sealed by the " + engine_ +
                           " engine, and two engines never share a realm. Give each a data folder of its own");
    }
    if (!sealed.measurement().empty() && sealed.measurement() != measurement_) {
      return cannot_unseal("it was sealed by runtime " + to_hex(sealed.measurement().substr(0, crypto::kHashBytes)) +
                           ", and this is " + to_hex(measurement_) +
                           ". Copy that release's dist/native to a folder named kept-runtime beside it, under the same "
                           "Gramine if any. `tfaas host upgrade` then moves the realm on");
    }
    Result<Bytes> key = platform_.sealer().find_sealing_key(sealed.key_request());
    if (!key) return cannot_unseal(key.failure().message);
    const std::optional<Bytes> plaintext = crypto::decrypt(*key, sealing_context(sealed), sealed.ciphertext());
    if (plaintext && realm.ParseFromString(*plaintext)) return realm;
  }
  return cannot_unseal(
      "it was changed, the sealing key is not the one that sealed it, or a newer tfaas wrote it. Restore the data "
      "folder from a copy, or join another node of the realm with an empty one");
}

bool RealmSeal::is_outdated(ByteView stored) const {
  proto::SealedRealm sealed;
  return sealed.ParseFromString(stored) && platform_.sealer().is_sealing_key_outdated(sealed.key_request());
}

}  // namespace tfaas
