// A realm with one provider, who has deployed the functions of functions.h.
#pragma once

#include "enclave/crypto/signing_key.h"
#include "enclave/identity/attester.h"
#include "enclave/registry/registry.h"
#include "enclave/storage/memory_host.h"

namespace tfaas::fuzz {

class Realm {
 public:
  // It is made once, and no input changes it.
  static const Realm& shared();

  static constexpr ByteView kCode = "module.exports = 1;";
  static proto::Manifest manifest_named(const std::string& name);
  [[nodiscard]] proto::Bundles sign(ByteView manifest, const std::string& name) const;
  [[nodiscard]] std::string id_of(std::string_view name) const { return (provider + "/").append(name); }

  crypto::SigningKey key = crypto::SigningKey::generate();
  std::string provider;
  proto::RealmSecrets secrets;
  std::map<Bytes, Bytes> records;
  std::unique_ptr<Attester> attester;

 private:
  Realm();
};

// A registry as a new run of the enclave has it, over its own copy of a store.
struct OpenRegistry {
  OpenRegistry(
      const Realm& realm, const std::map<Bytes, Bytes>& stored,
      std::function<void(const FunctionRef&)> on_unloaded = [](const FunctionRef&) {});

  MemoryHost host;
  Clock clock;
  Records records;
  Registry registry;
};

}  // namespace tfaas::fuzz
