#include "fuzz/harness/realm.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/identity/provider.h"
#include "enclave/identity/realm.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace {

class FakePlatform : public Platform {
 public:
  [[nodiscard]] std::string_view mode() const override { return "emulated"; }
  [[nodiscard]] std::string root_of_trust() const override { return {}; }
  [[nodiscard]] const Sealer& sealer() const override { return sealer_; }
  [[nodiscard]] Bytes quote(ByteView report_data) const override { return Bytes(report_data); }
  [[nodiscard]] bool is_for_development() const override { return false; }
  void confine() const override {}

 private:
  FixedSealer sealer_{Bytes(crypto::kKeyBytes, 'k')};
};

}  // namespace

const Realm& Realm::shared() {
  static const Realm realm;
  return realm;
}

Realm::Realm() : provider(provider_id_of(key.public_key())) {
  static const FakePlatform platform;
  MemoryHost host;
  const proto::Start start;
  const RealmSeal seal(platform, "measurement");
  secrets = *host.finish(open_realm(&start, &seal, &host.store));
  attester = std::make_unique<Attester>(platform, secrets, "fake");

  proto::Bundles bundles;
  for (const char* name : {"echo", "pipe", "early", "private", "forge"})
    bundles.MergeFrom(sign(manifest_named(name).SerializeAsString(), name));
  OpenRegistry open(*this, host.records);
  require(outcome_of(open.host.finish(open.registry.deploy(provider, bundles))) == "ok", "the functions deploy");
  records = open.host.records;
}

proto::Manifest Realm::manifest_named(const std::string& name) {
  proto::Manifest manifest;
  manifest.set_format_version(1);
  manifest.set_name(name);
  manifest.set_code_sha256(crypto::sha256(kCode));
  manifest.set_source_map_sha256(crypto::sha256(""));
  manifest.set_is_public(name != "private");
  manifest.set_memory_mb(128);
  manifest.set_cpu_ms(1000);
  manifest.set_timeout_ms(3000);
  return manifest;
}

proto::Bundles Realm::sign(ByteView manifest, const std::string& name) const {
  proto::Bundles bundles;
  proto::Bundle& bundle = *bundles.add_bundles();
  bundle.set_code(kCode);
  bundle.mutable_signed_manifest()->set_manifest(manifest);
  bundle.mutable_signed_manifest()->set_public_key(key.public_key());
  bundle.mutable_signed_manifest()->set_signature(
      key.sign(crypto::transcript({"tfaas/1 function", secrets.id(), id_of(name), crypto::sha256(manifest)})));
  return bundles;
}

OpenRegistry::OpenRegistry(const Realm& realm, const std::map<Bytes, Bytes>& stored,
                           std::function<void(const FunctionRef&)> on_unloaded)
    : records(host.store, realm.secrets.master_secret(), realm.secrets.epoch()),
      registry(records, clock,
               {.realm = realm.secrets.id(),
                .checkpoint_key = Bytes(crypto::kKeyBytes, 'c'),
                .on_unloaded = std::move(on_unloaded)}) {
  host.records = stored;
  proto::Admission admission;
  admission.mutable_others()->set_max_functions(8);
  admission.mutable_others()->set_max_bytes(kMaxBundleBytes);
  registry.admit(admission);
}

}  // namespace tfaas::fuzz
