#include "enclave/identity/realm.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"
#include "enclave/identity/authority.h"
#include "enclave/identity/council.h"
#include "enclave/identity/names.h"
#include "enclave/storage/tree.h"

namespace tfaas {
namespace {

Task<Result<proto::RealmSecrets>> make_realm(const proto::Start* start, const RealmSeal* seal, HostStore* store) {
  auto council = make_council(start->council_keys(), start->council_threshold());
  if (!council) co_return council.failure();
  if (auto empty = co_await check_store_is_empty(store); !empty) co_return empty.failure();
  proto::RealmSecrets realm;
  realm.set_id(to_hex(crypto::random_bytes(16)));
  realm.set_epoch(1);
  realm.set_tenants(start->tenants());
  *realm.mutable_council() = *council;
  realm.set_master_secret(crypto::random_bytes(crypto::kKeyBytes));
  auto founded = found_authority(realm, {start->tls_names().begin(), start->tls_names().end()});
  if (!founded) co_return founded.failure();
  auto saved = co_await seal->save(realm, *store);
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
Task<Result<proto::RealmSecrets>> open_realm(const proto::Start* start, const RealmSeal* seal, HostStore* store) {
  const std::string& tenants = start->tenants();
  if (!tenants.empty() && !is_provider_id(tenants) && !is_function_id(tenants)) {
    co_return bad_input("a realm's tenant is a provider's id, as `tfaas whoami` prints it, or <provider>/<name>.");
  }
  Result<proto::RealmSecrets> realm = seal->open(start->sealed_realm());
  if (!start->has_sealed_realm()) realm = co_await make_realm(start, seal, store);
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
  if (start->has_sealed_realm() && seal->is_outdated(start->sealed_realm())) {
    // A full disk is no reason not to serve. The next run tries again.
    [[maybe_unused]] const Result<> sealed_again = co_await seal->save(*realm, *store);
  }
  co_return co_await ensure_registry(std::move(*realm), seal, store);
}

Task<Result<>> check_store_is_empty(HostStore* store) {
  auto registry = co_await store->get(Bytes(Records::kRegistryPlace));
  if (!registry) co_return registry.failure();
  if (!registry->has_value()) co_return Ok{};
  co_return Failure{proto::ERROR_CODE_INTEGRITY,
                    "the store belongs to a realm, but realm.sealed is missing. Restore that file from a copy, add "
                    "--join with the address of a node that shares the store, or start a new realm with an empty one."};
}

Task<Result<>> check_store_is_of(const proto::RealmSecrets* realm, HostStore* store) {
  Records records(*store, realm->master_secret(), realm->epoch());
  auto head = co_await records.find(Bytes(Records::kRegistryPlace));
  if (head && *head) co_return Ok{};
  if (!head && head.failure().code != proto::ERROR_CODE_INTEGRITY) co_return head.failure();
  co_return bad_input(std::string(head ? "this store is empty" : "this store is another realm's, or another epoch's") +
                      ". Give --store the one that the joined node uses, and after an upgrade join an upgraded node.");
}

Task<Result<proto::RealmSecrets>> ensure_registry(proto::RealmSecrets realm, const RealmSeal* seal, HostStore* store) {
  if (realm.has_registry()) co_return realm;
  Records records(*store, realm.master_secret(), realm.epoch());
  auto created = co_await Tree(records, Records::kRegistryPlace).create();
  if (!created && !created.failure().is_conflict) co_return created.failure();
  if (!created) {
    // An earlier run of this node wrote it, or else another realm's first node did.
    auto head = co_await records.read(Bytes(Records::kRegistryPlace));
    if (!head && head.failure().code != proto::ERROR_CODE_INTEGRITY) co_return head.failure();
    if (!head) {
      co_return bad_input(
          "another node made a realm in this store first. Start this one with an empty data folder, and with --join "
          "and that node's address.");
    }
  }
  realm.set_has_registry(true);
  auto saved = co_await seal->save(realm, *store);
  if (!saved) co_return saved.failure();
  co_return realm;
}

Bytes checkpoint_key_of(const proto::RealmSecrets& realm) {
  const Bytes& first_secret = realm.earlier_secrets().empty() ? realm.master_secret() : realm.earlier_secrets(0);
  return crypto::derive(first_secret, "tfaas/1 checkpoints");
}

}  // namespace tfaas
