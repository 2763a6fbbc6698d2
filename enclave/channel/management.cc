#include "enclave/channel/management.h"

#include "enclave/base/limits.h"
#include "enclave/channel/rights.h"

namespace tfaas {

Result<> admit_management(const Registry& registry, const ProviderKey* key, const proto::ClientFrame& request,
                          size_t payload_bytes) {
  if (auto allowed = check_rights(key, request); !allowed) return allowed;
  if (!request.has_deploy()) return payload_bytes == 0 ? Result(Ok{}) : bad_input("This request takes no payload.");
  if (payload_bytes > kMaxDeployBytes) return too_large("One deploy is at most 128 MiB. Deploy fewer files at once.");
  return registry.may_deploy(key->provider);
}

Task<Result<ManagementReply>> manage(Registry* registry, KeyRef key, proto::ClientFrame request, Bytes payload) {
  const std::string provider = key ? key->provider : "";
  ManagementReply reply;
  reply.header.mutable_done();
  if (request.has_deploy()) {
    proto::Bundles bundles;
    if (!bundles.ParseFromString(std::exchange(payload, {}))) co_return bad_input("The deploy's payload is malformed.");
    // So only the connection's own key can have signed them.
    for (proto::Bundle& bundle : *bundles.mutable_bundles())
      *bundle.mutable_signed_manifest()->mutable_key_chain() = key->chain;
    auto deployed = co_await registry->deploy(provider, std::move(bundles));
    if (!deployed) co_return deployed.failure();
  } else if (request.has_delete_function()) {
    auto removed = co_await registry->remove(provider, request.delete_function().name());
    if (!removed) co_return removed.failure();
  } else if (request.has_list_functions()) {
    auto page = co_await registry->list(provider, request.list_functions().after_name());
    if (!page) co_return page.failure();
    *reply.header.mutable_function_list() = std::move(*page);
  } else if (request.has_present()) {
    auto checked = co_await registry->check(request.present());
    if (!checked) co_return checked.failure();
  } else if (request.has_get_source_map()) {
    auto map =
        co_await registry->source_map(provider, request.get_source_map().name(), request.get_source_map().hash());
    if (!map) co_return map.failure();
    reply.payload = std::move(*map);
  } else if (request.has_add_domain()) {
    auto domain = co_await registry->add_domain(provider, request.add_domain());
    if (!domain) co_return domain.failure();
    *reply.header.mutable_domain() = std::move(*domain);
  } else if (request.has_delete_domain()) {
    auto removed = co_await registry->remove_domain(provider, request.delete_domain().hostname());
    if (!removed) co_return removed.failure();
  } else if (request.has_list_domains()) {
    auto page = co_await registry->list_domains(provider, request.list_domains().after_hostname());
    if (!page) co_return page.failure();
    *reply.header.mutable_domain_list() = std::move(*page);
  } else {
    co_return bad_input("This host does not know that request. Use the host's version of tfaas.");
  }
  co_return reply;
}

}  // namespace tfaas
