#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "enclave/base/bytes.h"
#include "enclave/base/result.h"
#include "enclave/identity/names.h"
#include "tfaas/manifest.pb.h"

namespace tfaas {

namespace state {
class State;
}

// Values, by name.
using Secrets = std::map<std::string, std::string>;

// What an engine compiled from a bundle. It trusts this as it trusts native code.
using CodeCache = std::shared_ptr<const Bytes>;

// One version of a function, with its secrets as they were when it was loaded. It never changes, so any thread may read
// it.
struct Function {
  std::string id;
  Bytes hash;
  proto::SignedManifest signed_manifest;
  proto::Manifest manifest;
  Bytes code;
  // Those that the manifest names, less any that its provider has deleted.
  Secrets secrets;
  // The exceptions, which are for holders of the enclave's lock. Its last calls must leave no log behind.
  mutable bool is_deleted = false;
  // From its first use.
  mutable std::shared_ptr<state::State> state;
  mutable CodeCache code_cache;  // Null if there is none.

  [[nodiscard]] bool lacks_secrets() const { return std::ssize(secrets) < manifest.secrets_size(); }
};

using FunctionRef = std::shared_ptr<const Function>;

// Checks that the manifest is one that this runtime can honour, and that it names this code.
Result<Function> assemble_function(std::string_view provider, proto::SignedManifest signed_manifest, Bytes code);

bool is_signed_by(const Function& function, std::string_view provider, std::string_view realm);

}  // namespace tfaas
