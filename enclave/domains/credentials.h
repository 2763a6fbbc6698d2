// The key and the certificates that one name is served with.
#pragma once

#include <openssl/ssl.h>

#include "enclave/domains/pem.h"
#include "enclave/platform/clock.h"

namespace tfaas {

struct Credentials {
  PrivateKey key;
  std::vector<crypto::Certificate> chain;  // The name's own first.

  // Whether they can serve this name now. Whom to trust is for callers to judge, so no root is looked for.
  [[nodiscard]] Result<> check(const std::string& hostname, Time now) const;
  [[nodiscard]] int64_t expires_at_s() const;
  // Puts them in place of all that this connection would have shown.
  [[nodiscard]] bool present_on(SSL* ssl) const;
};

// A provider's name, ready to be served.
struct Site {
  std::string function_id;
  Credentials credentials;
};

bool is_for_key(const crypto::Certificate& certificate, const PrivateKey& key);

}  // namespace tfaas
