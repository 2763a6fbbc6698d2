// For tests: a registry over a store in memory, and providers who deploy to it.
#pragma once

#include <gtest/gtest.h>

#include "enclave/crypto/signing_key.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/identity/provider.h"
#include "enclave/registry/registry.h"
#include "enclave/storage/memory_host.h"

namespace tfaas {

struct TestProvider {
  crypto::SigningKey key = crypto::SigningKey::generate();
  std::string id = provider_id_of(key.public_key());
};

struct TestFunction {
  std::string name;
  Bytes code = "code";
  proto::Tenancy tenancy = proto::TENANCY_SHARED;
  bool is_public = false;
  std::vector<std::string> secrets;
  bool records = false;
  std::vector<proto::Cron> crons;
};

class TestRealm : public testing::Test {
 protected:
  TestRealm() {
    EXPECT_TRUE(host.finish(Tree(records, Records::kRegistryPlace).create()));
    restart();
  }

  // As a new run of the enclave, over whatever the store now holds.
  void restart(RealmTenancy tenancy = {}, Bytes checkpoint_key = "checkpoint key") {
    const auto on_unloaded = [this](const FunctionRef& function) { unloaded.push_back(function->code); };
    Registry::Settings settings{"realm", std::move(tenancy), std::move(checkpoint_key), on_unloaded};
    settings.is_store_shared = is_store_shared;
    registry = std::make_unique<Registry>(records, clock, std::move(settings));
    admit_all(SIZE_MAX, SIZE_MAX);
  }

  void admit_all(uint64_t max_functions, uint64_t max_bytes) {
    proto::Admission admission;
    admission.mutable_others()->set_max_functions(max_functions);
    admission.mutable_others()->set_max_bytes(max_bytes);
    registry->admit(admission);
  }

  Task<Result<>> start_deploy(const TestProvider& provider, const std::vector<TestFunction>& functions) {
    proto::Bundles bundles;
    for (const TestFunction& function : functions) *bundles.add_bundles() = bundle_of(provider, function);
    return registry->deploy(provider.id, std::move(bundles));
  }

  std::string deploy(const TestProvider& provider, const std::vector<TestFunction>& functions) {
    return outcome_of(host.finish(start_deploy(provider, functions)));
  }

  Task<Result<FunctionRef>> start_find(const std::string& name) { return registry->find(ann.id, ann.id + "/" + name); }

  // The code of Ann's function, or the failure's code.
  std::string code_of(const std::string& name) {
    auto function = host.finish(start_find(name));
    return function ? (*function)->code : outcome_of(function);
  }

  Task<Result<>> start_set(const TestProvider& provider, const Secrets& secrets) {
    proto::SecretValues values;
    values.mutable_values()->insert(secrets.begin(), secrets.end());
    return registry->set_secrets(provider.id, std::move(values), false);
  }

  std::string set(const TestProvider& provider, const Secrets& secrets) {
    return outcome_of(host.finish(start_set(provider, secrets)));
  }

  // To the version of Ann's function that has this number, as a client would ask for it.
  std::string roll_back(const std::string& name, uint64_t number) {
    proto::Rollback request;
    request.set_name(name);
    request.set_number(number);
    auto kept = host.finish(registry->list_versions(ann.id, name));
    for (const proto::VersionSummary& version : kept->versions()) {
      if (version.number() == number) request.set_hash(version.hash());
    }
    return outcome_of(host.finish(registry->roll_back(ann.id, request)));
  }

  std::string remove(const std::string& name) { return outcome_of(host.finish(registry->remove(ann.id, name))); }

  TestProvider ann;
  TestProvider bob;
  MemoryHost host;
  Records records{host.store, "master secret", 1};
  Clock clock;
  bool is_store_shared = false;
  std::vector<Bytes> unloaded;
  std::unique_ptr<Registry> registry;

 private:
  static proto::Bundle bundle_of(const TestProvider& provider, const TestFunction& function) {
    proto::Manifest manifest;
    manifest.set_format_version(1);
    manifest.set_name(function.name);
    manifest.set_code_sha256(crypto::sha256(function.code));
    manifest.set_source_map_sha256(crypto::sha256(""));
    manifest.set_memory_mb(128);
    manifest.set_cpu_ms(1);
    manifest.set_timeout_ms(60'000);
    manifest.set_is_public(function.is_public);
    manifest.set_tenancy(function.tenancy);
    manifest.set_fresh_context(function.records);
    manifest.set_record(function.records);
    manifest.mutable_crons()->Assign(function.crons.begin(), function.crons.end());
    manifest.mutable_secrets()->Assign(function.secrets.begin(), function.secrets.end());

    proto::Bundle bundle;
    bundle.set_code(function.code);
    proto::SignedManifest& signed_manifest = *bundle.mutable_signed_manifest();
    signed_manifest.set_manifest(manifest.SerializeAsString());
    signed_manifest.set_public_key(provider.key.public_key());
    signed_manifest.set_signature(provider.key.sign(crypto::transcript(
        {"tfaas/1 function", "realm", provider.id + "/" + function.name, crypto::sha256(signed_manifest.manifest())})));
    return bundle;
  }
};

}  // namespace tfaas
