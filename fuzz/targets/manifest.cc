// A hostile provider. The input is a manifest, which is signed and deployed, and then loaded by a later run.
#include "enclave/crypto/symmetric.h"
#include "enclave/egress/destination.h"
#include "enclave/identity/names.h"
#include "fuzz/harness/realm.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace manifests {

// Built from the fields that this runtime knows, so it differs from a manifest that holds anything else.
Bytes respelt(const proto::Manifest& parsed) {
  proto::Manifest manifest = parsed;
  manifest.mutable_unknown_fields()->clear();
  for (auto& variable : *manifest.mutable_vars()) variable.mutable_unknown_fields()->clear();
  for (auto& dependency : *manifest.mutable_dependencies()) dependency.mutable_unknown_fields()->clear();
  for (auto& rule : *manifest.mutable_egress()) rule.mutable_unknown_fields()->clear();
  return manifest.SerializeAsString();
}

void check_egress(const proto::Manifest& manifest) {
  for (const proto::EgressRule& rule : manifest.egress()) {
    const Destination destination{rule.host().starts_with('*') ? "a" + rule.host().substr(1) : rule.host(), rule.port(),
                                  rule.is_plain()};
    if (!is_allowed(destination, manifest)) continue;
    reach("an allowed destination");
    require(destination.authority().find_first_of(ByteView("\0\r\n /@*", 7)) == Bytes::npos,
            "no rule lets a host hold anything but a name or an address");
  }
}

void run(ByteView input) {
  const Realm& realm = Realm::shared();
  proto::SignedManifest unsigned_manifest;
  unsigned_manifest.set_manifest(input);
  Result<Function> function = assemble_function(realm.provider, unsigned_manifest, Bytes(Realm::kCode));
  if (!function) return require(!function.failure().message.empty(), "a refusal says why");

  const proto::Manifest& manifest = function->manifest;
  require(respelt(manifest) == input, "a manifest has one spelling, and nothing unknown");
  require(function->hash == crypto::sha256(input), "the hash covers the whole manifest");
  require(is_function_id(function->id) && is_owner(realm.provider, function->id), "a function is its provider's");
  require(manifest.memory_mb() >= 8 && manifest.memory_mb() <= 4096, "the memory limit is in range");
  require(manifest.cpu_ms() - 1 < 900'000 && manifest.timeout_ms() - 1 < 900'000, "the time limits are in range");
  require(!assemble_function(realm.provider, unsigned_manifest, "other code"), "a manifest fixes its code");
  check_egress(manifest);

  OpenRegistry first(realm, realm.records);
  if (!first.host.finish(first.registry.deploy(realm.provider, realm.sign(input, manifest.name()))))
    return require(first.host.records == realm.records, "a refused deploy changes nothing");
  require(manifest.secrets().empty(), "a function is deployed only with all of its secrets");
  require(manifest.tenancy() == proto::TENANCY_SHARED, "a wide realm takes no demanding function");
  OpenRegistry later(realm, first.host.records);
  Result<FunctionRef> loaded = later.host.finish(later.registry.find("", function->id));
  require(static_cast<bool>(loaded) == manifest.is_public(), "a stranger finds a function if and only if it is public");
  if (!loaded) loaded = later.host.finish(later.registry.find(realm.provider, function->id));
  require(loaded && (*loaded)->hash == function->hash, "what was deployed is what loads");
  reach("a loaded function");
}

std::vector<Bytes> make_seeds() {
  Realm::shared();
  proto::Manifest full = Realm::manifest_named("full-1");
  full.set_tfaas_version("0.1.0");
  for (const char* name : {"A", "B"}) full.add_vars()->set_name(name);
  full.add_dependencies()->set_name("hono");
  for (const char* host : {"*.example.com", "127.0.0.1", "[::1]"}) {
    proto::EgressRule& rule = *full.add_egress();
    rule.set_host(host);
    rule.set_port(443);
  }
  full.add_ca_certs("PEM");
  full.set_fresh_context(true);
  proto::Manifest dedicated = Realm::manifest_named("echo");
  dedicated.set_tenancy(proto::TENANCY_DEDICATED);
  proto::Manifest secretive = full;
  for (const char* name : {"KEY", "_b"}) secretive.add_secrets(name);
  return {full.SerializeAsString(), secretive.SerializeAsString(), dedicated.SerializeAsString(),
          Realm::manifest_named("private").SerializeAsString()};
}

}  // namespace manifests

const Target kManifest{
    "manifest", manifests::run, manifests::make_seeds, {"a loaded function", "an allowed destination"}};

}  // namespace tfaas::fuzz
