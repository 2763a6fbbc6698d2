#include "enclave/domains/domain_keys.h"
#include "enclave/registry/entries.h"
#include "enclave/registry/registry.h"

namespace tfaas {
namespace {

Task<Result<proto::DomainKeys>> read_domain_keys(Records* records, proto::Blob blob) {
  auto stored = co_await records->read_blob(std::move(blob));
  if (!stored) co_return stored.failure();
  co_return parse_value<proto::DomainKeys>(*stored);
}

}  // namespace

Task<Result<SiteRef>> Registry::find_site(std::string hostname) {
  // The operator may grant the name to another while this waits for the store.
  for (;;) {
    const std::string provider(grants_.provider_of(hostname));
    if (provider.empty()) co_return SiteRef();
    const Bytes key = domain_key(provider, hostname);
    if (std::optional<SiteRef> kept = sites_.find(key); kept && follower_.may_trust_memory())
      co_return std::move(*kept);

    auto site = co_await read_tree<SiteRef>([&] { return load_site(provider, key); });
    if (grants_.provider_of(hostname) == provider) co_return site;
  }
}

Task<Result<SiteRef>> Registry::load_site(std::string provider, Bytes key) {
  if (std::optional<SiteRef> kept = sites_.find(key)) co_return std::move(*kept);
  auto entry = co_await read_value<proto::DomainEntry>(&tree_, key);
  if (!entry) co_return entry.failure();
  auto keys = co_await read_domain_keys(&records_, entry->keys());
  if (!keys) co_return keys.failure();
  SiteRef site;
  if (std::optional<Credentials> credentials = credentials_of(*keys))
    site = std::make_shared<const Site>(provider + "/" + entry->summary().function_name(), std::move(*credentials));
  sites_.add(key, site, entry->keys().SerializeAsString());
  co_return site;
}

Task<Result<proto::Domain>> Registry::add_domain(std::string provider, proto::AddDomain request) {
  if (auto admitted = may_deploy(provider); !admitted) co_return admitted.failure();
  if (auto granted = grants_.check(provider, request.hostname()); !granted) co_return granted.failure();
  co_return co_await change_tree<proto::Domain>([&] { return install_domain(provider, request); },
                                                request.ByteSizeLong());
}

Task<Result<proto::Domain>> Registry::install_domain(std::string provider, proto::AddDomain request) {
  auto function = co_await read_entry(provider, provider + "/" + request.function_name());
  if (!function) co_return function.failure();
  const Bytes key = domain_key(provider, request.hostname());
  auto before = co_await read_value<proto::DomainEntry>(&tree_, key);
  if (!before) co_return before.failure();
  auto keys = co_await read_domain_keys(&records_, before->keys());
  if (!keys) co_return keys.failure();
  auto domain = apply_request(request, *keys, clock_.now());
  if (!domain) co_return domain;

  Records::Batch batch(records_);
  proto::DomainEntry after;
  *after.mutable_summary() = *domain;
  after.mutable_summary()->clear_certificate_request();
  *after.mutable_keys() = batch.add_blob(keys->SerializeAsString());
  after.set_size_bytes(keys->ByteSizeLong());
  auto committed = co_await commit_domain(provider, key, std::move(*before), std::move(after), std::move(batch));
  if (!committed) co_return committed.failure();
  domain->set_is_granted(grants_.provider_of(request.hostname()) == provider);
  co_return domain;
}

// Needs no grant, so that a provider who has lost a name can still destroy its key.
Task<Result<>> Registry::remove_domain(std::string provider, std::string hostname) {
  if (are_commits_stopped_) co_return misdirected();
  const Bytes key = domain_key(provider, hostname);
  const auto attempt = [&]() -> Task<Result<>> {
    auto before = co_await read_value<proto::DomainEntry>(&tree_, key);
    if (!before) co_return before.failure();
    if (!before->has_summary())
      co_return Failure{proto::ERROR_CODE_NOT_FOUND, "You have no such domain on this host. See `tfaas domain list`."};
    co_return co_await commit_domain(provider, key, std::move(*before), {}, Records::Batch(records_));
  };
  co_return co_await change_tree<Ok>(attempt, hostname.size());
}

Task<Result<>> Registry::commit_domain(std::string provider, Bytes key, proto::DomainEntry before,
                                       proto::DomainEntry after, Records::Batch batch) {
  Change change(tree_, std::move(provider), std::move(batch));
  change.batch().remove_blob(before.keys());
  change.replace(key, before, after);
  auto committed = co_await commit(&change);
  // Also after a failure, as the host may have applied the commit all the same.
  sites_.forget(key);
  co_return committed;
}

Task<Result<proto::DomainList>> Registry::list_domains(std::string provider, std::string after_hostname) {
  auto found = co_await read_tree<Page<proto::DomainEntry>>(
      [&] { return read_page<proto::DomainEntry>(&tree_, domain_key(provider, ""), after_hostname); });
  if (!found) co_return found.failure();
  proto::DomainList page;
  page.set_has_more(found->has_more);
  for (const proto::DomainEntry& entry : found->entries) {
    proto::Domain& domain = *page.add_domains() = entry.summary();
    domain.set_is_granted(grants_.provider_of(domain.hostname()) == provider);
  }
  co_return page;
}

}  // namespace tfaas
