#include "enclave/channel/management.h"

#include "enclave/base/limits.h"
#include "enclave/channel/rights.h"
#include "enclave/state/request.h"

namespace tfaas {

Result<> admit_management(const Registry& registry, const ProviderKey* key, const proto::ClientFrame& request,
                          size_t payload_bytes) {
  if (auto allowed = check_rights(key, request); !allowed) return allowed;
  if (request.has_set_secrets()) {
    if (payload_bytes > kMaxSecretsChangeBytes) return too_large("Set at most 4 MiB of secrets at once.");
    return registry.may_deploy(key->provider);
  }
  if (request.has_use_state()) return payload_bytes <= state::kMaxEntryBytes ? Result(Ok{}) : state::value_too_large();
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
  } else if (request.has_read_recording()) {
    auto recording = co_await registry->read_recording(provider, request.read_recording().name());
    if (!recording) co_return recording.failure();
    reply.payload = recording->SerializeAsString();
  } else if (request.has_get_code()) {
    auto version = co_await registry->read_version(provider, request.get_code().name(), request.get_code().hash());
    if (!version) co_return version.failure();
    *reply.header.mutable_function_info()->mutable_signed_manifest() = std::move(version->signed_manifest);
    reply.payload = std::move(version->code);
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
  } else if (request.has_set_secrets()) {
    proto::SecretValues secrets;
    if (!secrets.ParseFromString(std::exchange(payload, {}))) co_return bad_input("The secrets are malformed.");
    auto set =
        co_await registry->set_secrets(provider, std::move(secrets), request.set_secrets().overwrites_generated());
    if (!set) co_return set.failure();
  } else if (request.has_generate_secret()) {
    auto generated = co_await registry->generate_secret(provider, request.generate_secret());
    if (!generated) co_return generated.failure();
  } else if (request.has_delete_secret()) {
    auto removed = co_await registry->remove_secret(provider, request.delete_secret().name());
    if (!removed) co_return removed.failure();
  } else if (request.has_list_secrets()) {
    auto page = co_await registry->list_secrets(provider, request.list_secrets().after_name());
    if (!page) co_return page.failure();
    *reply.header.mutable_secret_list() = std::move(*page);
  } else if (request.has_list_versions()) {
    auto versions = co_await registry->list_versions(provider, request.list_versions().name());
    if (!versions) co_return versions.failure();
    *reply.header.mutable_version_list() = std::move(*versions);
  } else if (request.has_rollback()) {
    auto rolled_back = co_await registry->roll_back(provider, request.rollback());
    if (!rolled_back) co_return rolled_back.failure();
  } else {
    co_return bad_input("This host does not know that request. Use the host's version of tfaas.");
  }
  co_return reply;
}

}  // namespace tfaas
