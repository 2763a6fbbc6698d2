#include "enclave/arrival.h"

#include "enclave/identity/handover.h"
#include "enclave/identity/realm.h"
#include "enclave/registry/move.h"

namespace tfaas {

// A new epoch's secret is sealed only once its data has moved. So no run that holds it, but the one that made it, ever
// reads what an earlier epoch's keys wrote.
Task<Result<proto::RealmSecrets>> Arrival::arrive(const proto::Start* start) {
  const proto::Arrival arrival = start->arrival();
  if (arrival == proto::ARRIVAL_OPEN) co_return co_await open_realm(start, &seal_, &store_);
  if (arrival == proto::ARRIVAL_JOIN && start->is_store_shared()) co_return co_await join_cluster(start);
  if (auto empty = co_await check_store_is_empty(&store_); !empty) co_return empty.failure();

  const bool is_restore = arrival == proto::ARRIVAL_RESTORE;
  Result<proto::RealmSecrets> realm = seal_.open(start->sealed_realm());
  if (!is_restore) realm = co_await apply(start);
  if (!realm) co_return realm;
  if (is_restore) {
    if (auto opens = co_await check_backup(&*realm); !opens) co_return opens.failure();
  }
  if (is_restore || arrival == proto::ARRIVAL_UPGRADE) {
    Records source = is_restore
                         ? Records(store_, realm->master_secret(), realm->epoch(), Shelf::kSource)
                         : Records(store_, *realm->earlier_secrets().rbegin(), realm->epoch() - 1, Shelf::kSource);
    Records target(store_, realm->master_secret(), realm->epoch());
    if (auto moved = co_await move_registry(&source, &target, realm->id()); !moved) co_return moved.failure();
    realm->set_has_registry(true);
  }
  if (auto saved = co_await seal_.save(*realm, store_); !saved) co_return saved.failure();
  co_return co_await ensure_registry(std::move(*realm), &seal_, &store_);
}

// It never makes a registry: with a mistyped store, that would be a second history behind the same balancer.
Task<Result<proto::RealmSecrets>> Arrival::join_cluster(const proto::Start* start) {
  auto realm = co_await apply(start);
  if (!realm) co_return realm;
  if (auto shared = co_await check_store_is_of(&*realm, &store_); !shared) co_return shared.failure();
  realm->set_has_registry(true);
  if (auto saved = co_await seal_.save(*realm, store_); !saved) co_return saved.failure();
  co_return realm;
}

Task<Result<proto::RealmSecrets>> Arrival::apply(const proto::Start* start) {
  auto council = make_council(start->council_keys(), start->council_threshold());
  if (!council) co_return council.failure();
  proto::Applicant terms;
  *terms.mutable_council() = *council;
  terms.set_tenants(start->tenants());
  terms.set_engine(seal_.engine());
  // With approvals and only then, the realm that arrives is in a new epoch.
  if (start->approvals().empty() == (start->arrival() == proto::ARRIVAL_UPGRADE)) {
    co_return bad_input("an upgrade needs approvals, and a join takes none.");
  }
  for (const Bytes& approval : start->approvals()) {
    if (!terms.add_approvals()->ParseFromString(approval)) co_return bad_input("an approval is malformed.");
  }

  const Applicant applicant(platform_, std::move(terms));
  proto::EnclaveMessage message;
  message.set_application(applicant.application());
  host_.send(message);
  const Task<proto::Handover> awaited = handover_.emplace();
  const proto::Handover handover = co_await awaited;
  // The reason goes back to the host that brought it.
  if (!handover.has_grant()) co_return unauthorized(handover.refusal());
  co_return applicant.accept(handover.grant(), clock_.now());
}

bool Arrival::on_handover(const proto::Handover& handover) {
  std::optional<Task<proto::Handover>> awaited = std::exchange(handover_, std::nullopt);
  if (awaited) awaited->resolve(handover);
  return awaited.has_value();
}

// Only for a plain message: moving the data would fail in any case.
Task<Result<>> Arrival::check_backup(const proto::RealmSecrets* realm) {
  Records source(store_, realm->master_secret(), realm->epoch(), Shelf::kSource);
  if (auto head = co_await source.read(Bytes(Records::kRegistryPlace))) co_return Ok{};
  auto stored = co_await store_.get(Bytes(Records::kRegistryPlace), Shelf::kSource);
  if (!stored) co_return stored.failure();
  proto::Record head;
  if (*stored && head.ParseFromString(**stored) && head.epoch() != realm->epoch()) {
    co_return bad_input("the backup is from epoch " + std::to_string(head.epoch()) + ", and this node is in epoch " +
                        std::to_string(realm->epoch()) + ". Restore it on a node of its own epoch.");
  }
  co_return bad_input("this node's keys do not open the backup: it is damaged, or not from realm " + realm->id() +
                      ". Join this data folder to the backup's realm first.");
}

}  // namespace tfaas
