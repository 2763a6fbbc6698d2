// Whom a function's `fetch` believes: the roots built into the enclave, and the function's own.
#pragma once

#include <memory>
#include <vector>

#include "enclave/egress/destination.h"
#include "enclave/https/tls.h"
#include "enclave/platform/clock.h"

namespace tfaas {

using RootStore = crypto::Owned<X509_STORE, X509_STORE_free>;

class ClientTls {
 public:
  ClientTls();

  // Null if the built-in roots are all that the function has.
  [[nodiscard]] RootStore roots_for(const proto::Manifest& manifest) const;
  // It sends no plaintext unless the server proves that it is the destination.
  [[nodiscard]] std::unique_ptr<Tls> connect(const Destination& destination, const RootStore& roots, Time now) const;

 private:
  void add_built_in_roots(X509_STORE* store) const;

  std::vector<crypto::Certificate> built_in_roots_;
  TlsContext context_;
};

}  // namespace tfaas
