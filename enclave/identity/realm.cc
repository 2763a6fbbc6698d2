#include "enclave/identity/realm.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"
#include "enclave/identity/authority.h"
#include "enclave/identity/names.h"
#include "enclave/storage/tree.h"

namespace tfaas {
namespace {

constexpr uint32_t kFormatVersion = 1;
constexpr ByteView kSealingContext = "tfaas/1 sealed realm";

Bytes seal(const proto::RealmSecrets& realm, const Sealer& sealer) {
  const Sealer::Key key = sealer.new_sealing_key();
  proto::SealedRealm sealed;
  sealed.set_key_request(key.request);
  sealed.set_format_version(kFormatVersion);
  sealed.set_ciphertext(crypto::encrypt(key.secret, kSealingContext, realm.SerializeAsString()));
  return sealed.SerializeAsString();
}

Result<proto::RealmSecrets> unseal(ByteView stored, const Sealer& sealer) {
  proto::SealedRealm sealed;
  proto::RealmSecrets realm;
  if (sealed.ParseFromString(stored) && sealed.format_version() == kFormatVersion) {
    Result<Bytes> key = sealer.find_sealing_key(sealed.key_request());
    if (!key) return Failure{proto::ERROR_CODE_INTEGRITY, "cannot unseal realm.sealed: " + key.failure().message + "."};
    const std::optional<Bytes> plaintext = crypto::decrypt(*key, kSealingContext, sealed.ciphertext());
    if (plaintext && realm.ParseFromString(*plaintext)) return realm;
  }
  return Failure{
      proto::ERROR_CODE_INTEGRITY,
      "cannot unseal realm.sealed: it was changed, the sealing key is not the one that sealed it, or a newer "
      "tfaas wrote it. Restore the data folder from a copy, or start a new realm in an empty one."};
}

Task<Result<proto::RealmSecrets>> make_realm(const proto::Start* start, const Sealer* sealer, HostStore* store) {
  auto registry = co_await store->get(Bytes(Records::kRegistryPlace));
  if (!registry) co_return registry.failure();
  if (registry->has_value()) {
    co_return Failure{proto::ERROR_CODE_INTEGRITY,
                      "the store belongs to a realm, but realm.sealed is missing. Restore that file from a copy, or "
                      "start a new realm in an empty data folder."};
  }
  proto::RealmSecrets realm;
  realm.set_id(to_hex(crypto::random_bytes(16)));
  realm.set_epoch(1);
  realm.set_tenants(start->tenants());
  realm.set_master_secret(crypto::random_bytes(crypto::kKeyBytes));
  auto founded = found_authority(realm, {start->tls_names().begin(), start->tls_names().end()});
  if (!founded) co_return founded.failure();
  auto saved = co_await store->save_sealed_realm(seal(realm, *sealer));
  if (!saved) co_return saved.failure();
  co_return realm;
}

bool has_all_names(const proto::RealmSecrets& realm, const proto::Start& start) {
  return std::ranges::all_of(start.tls_names(),
                             [&](const std::string& name) { return std::ranges::count(realm.tls_names(), name) > 0; });
}

}  // namespace

// The secret is saved before the registry is written, and again after. So a crash at any step leaves
// something that the next run can finish, and a store that is emptied later never passes for a new one.
Task<Result<proto::RealmSecrets>> open_realm(const proto::Start* start, const Sealer* sealer, HostStore* store) {
  const std::string& tenants = start->tenants();
  if (!tenants.empty() && !is_provider_id(tenants) && !is_function_id(tenants)) {
    co_return bad_input("a realm's tenant is a provider's id, as `tfaas whoami` prints it, or <provider>/<name>.");
  }
  Result<proto::RealmSecrets> realm = unseal(start->sealed_realm(), *sealer);
  if (!start->has_sealed_realm()) realm = co_await make_realm(start, sealer, store);
  if (!realm) co_return realm;
  if (!has_all_names(*realm, *start)) {
    co_return bad_input(
        "a realm's TLS names are fixed when it is made, and this one lacks a --tls-name that you gave. "
        "Leave it out, or start a new realm in an empty data folder.");
  }
  if (!tenants.empty() && tenants != realm->tenants()) {
    co_return bad_input("a realm's tenants are fixed when it is made, and this one is for " +
                        describe_tenants(realm->tenants()) + ". Start a realm for " + tenants +
                        " in an empty data folder.");
  }
  if (realm->has_registry()) co_return realm;

  Records records(*store, realm->master_secret(), realm->epoch());
  auto created = co_await Tree(records, Records::kRegistryPlace).create();
  if (!created) co_return created.failure();
  realm->set_has_registry(true);
  auto saved = co_await store->save_sealed_realm(seal(*realm, *sealer));
  if (!saved) co_return saved.failure();
  co_return realm;
}

}  // namespace tfaas
